// Whether the operations on one register could have happened one at a time, each between its call and its return.
// This is the search of Wing and Gong, with states that have been tried remembered.

export interface Operation {
  readonly startMs: number;
  /** Infinity if the caller never learned the outcome. It may then have happened at any later time, or never. */
  readonly endMs: number;
  /** What the register must have held. Left out by a blind write; 'anything' is any value but absence. */
  readonly saw?: { readonly value: string | undefined } | 'anything';
  /** What it holds afterwards. Left out by a read. */
  readonly wrote?: { readonly value: string | undefined };
}

export function isLinearizable(history: readonly Operation[]): boolean {
  const operations = [...history].sort((a, b) => a.startMs - b.startMs);
  const tried = new Set<string>();

  function search(done: bigint, value: string | undefined): boolean {
    const left = [...operations.entries()].filter(([index]) => ((done >> BigInt(index)) & 1n) === 0n);
    const firstEndMs = Math.min(...left.map(([, { endMs }]) => endMs));
    if (firstEndMs === Infinity) return true;
    const state = `${done.toString(36)} ${value === undefined ? '' : `=${value}`}`;
    if (tried.has(state)) return false;
    tried.add(state);
    return left.some(([index, { startMs, saw, wrote }]) => {
      const fits = saw === 'anything' ? value !== undefined : !saw || saw.value === value;
      return startMs <= firstEndMs && fits && search(done | (1n << BigInt(index)), wrote ? wrote.value : value);
    });
  }
  return search(0n, undefined);
}
