// Bytes by name, in all and over the last few seconds.

const WINDOW_SECONDS = 3;
/** Others choose the names of their channels and commands, so there must be an end to them. */
const MAX_NAMES = 256;
const OTHER_NAMES = '(other names)';

export interface Flow {
  readonly name: string;
  /** In bytes a second. */
  readonly sent: number;
  readonly received: number;
  readonly totalBytes: number;
}

interface Counts {
  sent: number;
  received: number;
}

export class Tally {
  readonly #counts = new Map<string, Counts>();
  /** The counts as they were at earlier readings, oldest first. */
  readonly #readings: { atMs: number; counts: Map<string, Counts> }[];

  constructor(nowMs: number) {
    this.#readings = [{ atMs: nowMs, counts: new Map() }];
  }

  add(name: string, isSent: boolean, bytes: number): void {
    if (bytes === 0) return;
    const key = this.#counts.size < MAX_NAMES || this.#counts.has(name) ? name : OTHER_NAMES;
    let counts = this.#counts.get(key);
    if (counts === undefined) this.#counts.set(key, (counts = { sent: 0, received: 0 }));
    counts[isSent ? 'sent' : 'received'] += bytes;
  }

  /** The largest first. The rates are since a reading some seconds ago. */
  read(nowMs: number): Flow[] {
    const readings = this.#readings;
    while (nowMs - (readings[1]?.atMs ?? nowMs) >= 1000 * WINDOW_SECONDS) readings.shift();
    const earlier = readings[0]!;
    readings.push({ atMs: nowMs, counts: structuredClone(this.#counts) });
    const seconds = Math.max(1, nowMs - earlier.atMs) / 1000;
    const flows = [...this.#counts].map(([name, { sent, received }]) => {
      const before = earlier.counts.get(name) ?? { sent: 0, received: 0 };
      const rates = { sent: (sent - before.sent) / seconds, received: (received - before.received) / seconds };
      return { name, ...rates, totalBytes: sent + received };
    });
    return flows.sort((a, b) => b.totalBytes - a.totalBytes);
  }
}
