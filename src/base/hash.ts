// A fast 32-bit checksum for noticing that two states differ. It resists accidents, not attackers.
//
// Each round is a bijection of the running hash and of the word, so changing any one word always changes the result.
// The rotation brings high bits down; without it, two flipped sign bits would cancel.

const ODD_MULTIPLIER = 0x9e3779b1 | 0;

export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, ODD_MULTIPLIER);
  return (product << 13) | (product >>> 19);
}

export function hashWords(seed: number, words: Int32Array, start = 0, end = words.length): number {
  // Independent lanes keep the processor's multipliers busy; a single one would wait on its own result.
  let a = seed | 0;
  let b = 1;
  let c = 2;
  let d = 3;
  let index = start;
  for (; index + 3 < end; index += 4) {
    a = mix(a, words[index]!);
    b = mix(b, words[index + 1]!);
    c = mix(c, words[index + 2]!);
    d = mix(d, words[index + 3]!);
  }
  for (; index < end; index++) a = mix(a, words[index]!);
  return mix(mix(mix(mix(a, end - start), b), c), d);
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
