// Where the groups are: the directory in which super peers list them, and from which the nearest is found.
import { TokenBucket } from '../../base/token-bucket.js';
import type { Point } from '../../game/types.js';
import type { PlayerId } from '../../peer/types.js';
import { decode, encode } from '../../wire/codec.js';
import type { Parts } from '../parts.js';
import { GroupNote, type Roster, type Site } from './protocol.js';

export type Listing = Site & { readonly size: number };

export function siteOf({ group, centre, members }: Roster): Site {
  return { group, centre, superPeer: members[0]!.id };
}

export class Atlas {
  readonly #parts: Parts;
  readonly #board: string;
  /** Well within what the hub allows a peer, since it expels one that asks too much. */
  readonly #budget = new TokenBucket(10, 100);

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#board = `groups:${parts.settings.name}`;
  }

  list({ group, centre, members }: Roster): void {
    this.#parts.overlay.directory.pin(this.#board, centre, encode(GroupNote, { group, size: members.length }));
  }

  unlist(): void {
    void this.#parts.overlay.directory.unpin(this.#board);
  }

  /** Nearest first. A group whose super peer has just crashed may be there twice. */
  async near(at: Point): Promise<Listing[] | undefined> {
    const { overlay, peer } = this.#parts;
    if (!this.#budget.take(1, peer.env.nowMs())) return undefined;
    const notices = await overlay.directory.browse(this.#board, at);
    return notices?.flatMap(({ peer: superPeer, at: centre, note }) => {
      const said = decode(GroupNote, note);
      return said ? { superPeer, centre, ...said } : [];
    });
  }

  /** The last to lead a group here, however long ago, as far as the hub remembers. */
  async lastPlayer(): Promise<PlayerId | undefined> {
    return (await this.#parts.overlay.directory.askHub(this.#board, { x: 0, y: 0 }))?.lastPlayer;
  }
}
