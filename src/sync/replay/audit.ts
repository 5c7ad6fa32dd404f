// Checking a replay's signatures: each must hold for the inputs that the file has, or the file is refused.
import type { Ed25519 } from '../../base/env.js';
import { fromHex } from '../../base/hex.js';
import type { Stint } from '../stint.js';
import { authorOf, type Charter, extend, type Link, linkDigest, linkOf, statementOf } from './chain.js';
import { altered } from './frames.js';
import type { Step } from './walk.js';

/** Consecutive links of one stint, and a signature that holds for them. */
export interface Piece {
  readonly stint: Stint;
  readonly player: string;
  readonly links: readonly { readonly previous: string; readonly link: Link; readonly digest: string }[];
  readonly signature: string;
}

interface Chain {
  readonly player: string;
  head: string;
  unsealed: Piece['links'][number][];
}

export class Audit {
  readonly #charter: Charter;
  readonly #ed25519: Ed25519;
  readonly #chains = new Map<Stint, Chain>();

  constructor(charter: Charter, ed25519: Ed25519) {
    this.#charter = charter;
    this.#ed25519 = ed25519;
  }

  /** Takes the steps of a walk in order, and gives the pieces that each completes. */
  async check({ block, spans }: Step): Promise<Piece[]> {
    const pieces: Piece[] = [];
    for (const { stint, from, to } of spans) {
      const [seat] = stint.seats;
      const opening = block.chains.find((each) => each.stint === stint.id);
      if (opening) {
        const { player, previous } = opening;
        if ((this.#chains.get(stint)?.player ?? player) !== player) throw altered(`seat ${seat!} changes its key`);
        this.#chains.set(stint, { player, head: previous, unsealed: [] });
      }
      const chain = this.#chains.get(stint);
      const seal = block.seals.find((each) => each.stint === stint.id && each.to > from && each.to <= to);
      if (chain === undefined) continue;
      const link = linkOf(stint, from, seal?.to ?? to);
      const digest = linkDigest(link);
      chain.unsealed.push({ previous: chain.head, link, digest });
      chain.head = extend(chain.head, digest);
      if (seal === undefined) continue;
      const statement = statementOf(this.#charter, authorOf(stint), chain.head);
      if (!(await this.#ed25519.verify(fromHex(chain.player), statement, fromHex(seal.signature)))) {
        const ticks = `${chain.unsealed[0]!.link.from} to ${seal.to - 1}`;
        throw altered(`the signature of seat ${seat!} does not hold for ticks ${ticks} of this match`);
      }
      pieces.push({ stint, player: chain.player, links: chain.unsealed, signature: seal.signature });
      chain.unsealed = [];
    }
    if (pieces.length !== block.seals.length) throw altered(`a signature before tick ${block.to} is of no seat`);
    return pieces;
  }
}
