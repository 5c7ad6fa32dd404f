// Counts of what remote peers sent and this one threw away.

export type DropReason = 'malformed' | 'forged' | 'oversized' | 'duplicate' | 'unexpected' | 'overLimit';
export type DropCounts = Readonly<Record<DropReason, number>>;

export class Drops {
  readonly #counts: Record<DropReason, number> = {
    malformed: 0,
    forged: 0,
    oversized: 0,
    duplicate: 0,
    unexpected: 0,
    overLimit: 0,
  };

  count(reason: DropReason): void {
    this.#counts[reason]++;
  }

  get counts(): DropCounts {
    return { ...this.#counts };
  }
}
