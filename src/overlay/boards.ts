// Named boards of notices, one notice for each peer. The hub has them all, and so has the ring, each at its name's root.
import type { Point } from '../game/types.js';
import { copyOf } from '../wire/bytes.js';
import type { PeerId } from '../wire/certificate.js';
import { MAX_NOTICES_FOUND, type Notice, NOTICE_LIFETIME_MS } from '../wire/notices.js';

const MAX_BOARDS = 4096;
const MAX_NOTICES = 65_536;

type Board = Map<PeerId, { notice: Notice; expiresAtMs: number }>;

export function squaredDistance(a: Point, b: Point): number {
  return (a.x - b.x) ** 2 + (a.y - b.y) ** 2;
}

export class Boards {
  /** Boards and their notices are both in the order of their last use, so the first is the one to give up. */
  readonly #boards = new Map<string, Board>();
  #notices = 0;

  pin(name: string, notice: Notice, nowMs: number): void {
    const board = this.#boards.get(name) ?? (new Map() as Board);
    this.unpin(name, notice.peer);
    // A copy, since the note is a view of a whole message.
    board.set(notice.peer, {
      notice: { ...notice, note: copyOf(notice.note) },
      expiresAtMs: nowMs + NOTICE_LIFETIME_MS,
    });
    this.#notices++;
    this.#boards.delete(name);
    this.#boards.set(name, board);
    for (const [oldestName, oldest] of this.#boards) {
      if (this.#boards.size <= MAX_BOARDS && this.#notices <= MAX_NOTICES) break;
      this.#notices -= oldest.size;
      this.#boards.delete(oldestName);
    }
  }

  unpin(name: string, peer: PeerId): void {
    if (this.#boards.get(name)?.delete(peer)) this.#notices--;
  }

  /** Nearest first. */
  browse(name: string, near: Point, nowMs: number): Notice[] {
    const nearest: Notice[] = [];
    for (const [peer, { notice, expiresAtMs }] of this.#boards.get(name) ?? []) {
      if (expiresAtMs < nowMs) {
        this.unpin(name, peer);
        continue;
      }
      const gap = squaredDistance(notice.at, near);
      const rank = nearest.findLastIndex(({ at }) => squaredDistance(at, near) <= gap) + 1;
      if (rank < MAX_NOTICES_FOUND) nearest.splice(rank, 0, notice);
      if (nearest.length > MAX_NOTICES_FOUND) nearest.pop();
    }
    return nearest;
  }
}
