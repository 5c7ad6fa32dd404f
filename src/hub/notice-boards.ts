// The hub as a directory of what lies where in a virtual world, such as the groups of a store.
import type { HubEnv } from '../base/env.js';
import { Recent } from '../base/recent.js';
import { Boards } from '../overlay/boards.js';
import type { Message, ToHub } from '../wire/hub-protocol.js';
import type { Session } from './session.js';

const MAX_BOARDS_PER_PEER = 32;
const MAX_REMEMBERED_BOARDS = 16_384;

export class NoticeBoards {
  readonly #env: HubEnv;
  readonly #boards = new Boards();
  readonly #pinned = new Map<Session, Set<string>>();
  /** Outlasts the notices, so that the first to come back to an empty world learns that it is not a new one. */
  readonly #lastPlayers = new Recent<string, string>(MAX_REMEMBERED_BOARDS);

  constructor(env: HubEnv) {
    this.#env = env;
  }

  pin(session: Session, { board, at, note }: Message<ToHub, 'pin'>): void {
    const names = this.#pinned.get(session) ?? new Set();
    if (!names.has(board) && names.size >= MAX_BOARDS_PER_PEER) return;
    this.#pinned.set(session, names.add(board));
    this.#boards.pin(board, { peer: session.id, at, note }, this.#env.nowMs());
    this.#lastPlayers.set(board, session.holder!.player);
  }

  unpin(session: Session, board: string): void {
    if (this.#pinned.get(session)?.delete(board)) this.#boards.unpin(board, session.id);
  }

  browse(session: Session, { request, board, near }: Message<ToHub, 'browse'>): void {
    const notices = this.#boards.browse(board, near, this.#env.nowMs());
    session.send({ type: 'notices', request, notices, lastPlayer: this.#lastPlayers.get(board) });
  }

  disconnected(session: Session): void {
    for (const board of this.#pinned.get(session) ?? []) this.unpin(session, board);
    this.#pinned.delete(session);
  }
}
