// A seal binds a player only to their own inputs, so whoever saves a file could rewrite theirs and sign them anew.
// At the end each player therefore also endorses everyone's inputs, for the ticks that they played.
import type { Ed25519 } from '../../base/env.js';
import { fromHex } from '../../base/hex.js';
import { encode } from '../../wire/codec.js';
import type { Log } from '../log.js';
import type { Stint } from '../stint.js';
import {
  Author,
  authorOf,
  CHAIN_START,
  type Charter,
  digestOf,
  extend,
  linkDigest,
  linkOf,
  statementOf,
} from './chain.js';
import type { Endorsement } from './parts.js';
import type { Step } from './walk.js';

/** Covers every stint in these ticks, which must be confirmed and within one link. */
export function overviewOf(log: Log, from: number, to: number): string {
  const digests = log.stints.flatMap((stint) => {
    const [first, end] = [Math.max(from, stint.startTick), Math.min(to, stint.endTick)];
    return first < end
      ? [digestOf('author', encode(Author, authorOf(stint))), linkDigest(linkOf(stint, first, end))]
      : [];
  });
  return digestOf('overview', fromHex(digests.join('')));
}

export function endorsedBytes(charter: Charter, stint: Stint, head: string): Uint8Array {
  return statementOf(charter, authorOf(stint), head, 'endorsement');
}

/** What each stint of a file would have endorsed. */
export class Overviews {
  readonly #heads = new Map<Stint, string>();

  /** Takes the steps of a walk in order. */
  add({ log, spans }: Step): void {
    const known = new Map<string, string>();
    for (const { stint, from, to } of spans) {
      const overview = known.get(`${from} ${to}`) ?? overviewOf(log, from, to);
      known.set(`${from} ${to}`, overview);
      this.#heads.set(stint, extend(this.#heads.get(stint) ?? CHAIN_START, overview));
    }
  }

  /** `playerOf` gives the key that a stint has sealed its own inputs with. */
  async holds(
    charter: Charter,
    endorsement: Endorsement,
    playerOf: (stint: Stint) => string | undefined,
    ed25519: Ed25519,
  ): Promise<boolean> {
    const [stint, head] = [...this.#heads].findLast(([{ id }]) => id === endorsement.stint) ?? [];
    const player = stint && playerOf(stint);
    if (player === undefined) return false;
    return ed25519.verify(fromHex(player), endorsedBytes(charter, stint!, head!), fromHex(endorsement.signature));
  }
}
