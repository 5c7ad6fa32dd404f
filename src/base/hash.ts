// A fast 32-bit checksum for noticing that two states differ. It resists accidents, not attackers.
//
// Each round is a bijection of the running hash and of the word, so changing any one word always changes the result.
// The rotation brings high bits down; without it, two flipped sign bits would cancel.

// The loops call `round` and not `mix`: an exported name is looked up at every call.
const round = (hash: number, word: number): number => {
  const product = Math.imul(hash ^ word, 0x9e3779b1 | 0);
  return (product << 13) | (product >>> 19);
};

export const mix = round;

export function hashWords(seed: number, words: Int32Array, start = 0, end = words.length): number {
  // Independent lanes keep the processor's multipliers busy; a single one would wait on its own result.
  let a = seed | 0;
  let b = 1;
  let c = 2;
  let d = 3;
  let index = start;
  for (; index + 3 < end; index += 4) {
    a = round(a, words[index]!);
    b = round(b, words[index + 1]!);
    c = round(c, words[index + 2]!);
    d = round(d, words[index + 3]!);
  }
  for (; index < end; index++) a = round(a, words[index]!);
  return round(round(round(round(a, end - start), b), c), d);
}

/** `words` is a view of the same memory. Every NaN in it is given the same bits, in the one pass that hashes it. */
export function hashDoubles(seed: number, doubles: Float64Array, words: Int32Array): number {
  let a = seed | 0;
  let b = 1;
  let c = 2;
  let d = 3;
  const pairsEnd = doubles.length & ~1;
  for (let index = 0; index < pairsEnd; index += 2) {
    if (Number.isNaN(doubles[index]! + doubles[index + 1]!)) unifyNaNs(doubles, words, index, index + 2);
    const word = index << 1;
    a = round(a, words[word]!);
    b = round(b, words[word | 1]!);
    c = round(c, words[word | 2]!);
    d = round(d, words[word | 3]!);
  }
  unifyNaNs(doubles, words, pairsEnd, doubles.length);
  return hashWords(round(round(round(round(0, a), b), c), d), words, 2 * pairsEnd, 2 * doubles.length);
}

function unifyNaNs(doubles: Float64Array, words: Int32Array, start: number, end: number): void {
  for (let index = start; index < end; index++)
    if (Number.isNaN(doubles[index])) words.fill(-1, 2 * index, 2 * index + 2);
}

export function hashBytes(seed: number, bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let hash = mix(seed, bytes.length);
  let index = 0;
  for (; index + 4 <= bytes.length; index += 4) hash = mix(hash, view.getInt32(index, true));
  for (; index < bytes.length; index++) hash = mix(hash, bytes[index]!);
  return hash;
}

export function hashText(seed: number, text: string): number {
  let hash = mix(seed, text.length);
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  return hash;
}
