// Pinning notices and finding the nearest: on the hub while it is there, and in the ring while it is not.
import type { Cancel } from '../base/env.js';
import type { Point } from '../game/types.js';
import type { FromHub, Message } from '../wire/hub-protocol.js';
import { type Notice, NOTICE_LIFETIME_MS } from '../wire/notices.js';
import { Boards } from './boards.js';
import type { Exchange } from './exchange.js';
import { BROWSE, PIN, UNPIN } from './protocol.js';
import { placeOfKey } from './ring.js';
import type { Router } from './router.js';

const HUB_PATIENCE_MS = 2000;
/** A peer that leaves waits this long. A notice that is left up expires anyway. */
const UNPIN_PATIENCE_MS = 1000;
const REPIN_MS = NOTICE_LIFETIME_MS / 3;

type Found = Message<FromHub, 'notices'>;

export class Directory {
  readonly #exchange: Exchange;
  readonly #router: Router;
  readonly #pinned = new Map<string, { at: Point; note: Uint8Array; pinnedAtMs: number }>();
  readonly #questions = new Map<number, (found: Found | undefined) => void>();
  readonly #stopWatching: Cancel;

  constructor(exchange: Exchange, router: Router) {
    const { env, peer } = exchange;
    const boards = new Boards();
    this.#exchange = exchange;
    this.#router = router;
    router.serve(PIN, ({ board, at, note }, asker) => (boards.pin(board, { peer: asker, at, note }, env.nowMs()), {}));
    router.serve(UNPIN, ({ board }, asker) => (boards.unpin(board, asker), {}));
    router.serve(BROWSE, ({ board, near }) => boards.browse(board, near, env.nowMs()));
    const repin = (): void => this.#pinned.forEach(({ at, note }, board) => this.pin(board, at, note));
    this.#stopWatching = peer.hub.watch({
      message: (message) => message.type === 'notices' && this.#questions.get(message.request)?.(message),
      online: repin,
      offline: repin,
    });
  }

  /** The notice stays up until `unpin`, or until this peer has gone. */
  pin(board: string, { x, y }: Point, note: Uint8Array): void {
    const { peer, env } = this.#exchange;
    const at = { x, y };
    this.#pinned.set(board, { at, note, pinnedAtMs: env.nowMs() });
    if (peer.hub.online) peer.hub.send({ type: 'pin', board, at, note });
    else void this.#router.route(placeOfKey(board), PIN, { board, at, note });
  }

  async unpin(board: string): Promise<void> {
    const { hub } = this.#exchange.peer;
    if (!this.#pinned.delete(board)) return;
    if (hub.online) hub.send({ type: 'unpin', board });
    else await this.#router.route(placeOfKey(board), UNPIN, { board }, { patienceMs: UNPIN_PATIENCE_MS });
  }

  /** Nearest first. Undefined if neither the hub nor the ring answers. */
  async browse(board: string, near: Point): Promise<readonly Notice[] | undefined> {
    const found = await this.askHub(board, near);
    return found?.notices ?? this.#router.route(placeOfKey(board), BROWSE, { board, near });
  }

  askHub(board: string, near: Point): Promise<Found | undefined> {
    const { peer, env } = this.#exchange;
    if (!peer.hub.online) return Promise.resolve(undefined);
    const request = peer.hub.newRequest();
    peer.hub.send({ type: 'browse', request, board, near });
    return new Promise((resolve) => {
      const settle = (found?: Found): void => {
        cancel();
        this.#questions.delete(request);
        if (!found) peer.hub.doubt();
        resolve(found);
      };
      const cancel = env.after(HUB_PATIENCE_MS + 2 * peer.hub.greetingMs, settle);
      this.#questions.set(request, settle);
    });
  }

  tend(nowMs: number): void {
    for (const [board, { at, note, pinnedAtMs }] of this.#pinned) {
      if (nowMs - pinnedAtMs > REPIN_MS) this.pin(board, at, note);
    }
  }

  async close(): Promise<void> {
    this.#stopWatching();
    await Promise.all([...this.#pinned.keys()].map((board) => this.unpin(board)));
  }
}
