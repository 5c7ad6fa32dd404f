// How a peer's searches and ring duties reach other peers, and measure the way to them.
import type { Cancel } from '../base/env.js';
import { Coordinate, MAX_RTT_MS } from '../latency/coordinate.js';
import { Surveyor } from '../latency/surveyor.js';
import { Exchange } from '../overlay/exchange.js';
import { procedure } from '../overlay/procedure.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../wire/certificate.js';

const SWAP_COORDINATES = procedure(0, Coordinate, Coordinate);
const WATCH_DIAL_EVERY_MS = 50;
const PLAYING_HEARTBEAT_MS = 1000;

export class Post extends Exchange {
  readonly surveyor: Surveyor;

  constructor(peer: PeerCore) {
    super(peer, 'matchmaking');
    this.surveyor = new Surveyor(peer);
    this.serve(SWAP_COORDINATES, (coordinate, from) => {
      this.surveyor.note(from, coordinate);
      return this.coordinate;
    });
  }

  get coordinate(): Coordinate {
    return this.surveyor.locator.coordinate;
  }

  /** Only play asks to hear of a link's failure within a second. */
  get isPlaying(): boolean {
    return this.peer.connections.all().some(({ link }) => link.heartbeatMs < PLAYING_HEARTBEAT_MS);
  }

  playerOf(peer: PeerId): string | undefined {
    return peer === this.peer.id
      ? this.peer.player
      : this.peer.connections.find(peer)?.line?.session.certificate.player;
  }

  /** Unlike an introducer, a hint is tried for as long as the call lasts, so its own links may still be opening. */
  override introduce(to: PeerId, via: PeerId | undefined): void {
    if (via === undefined || via === this.peer.id || via === to || this.peer.hub.online) return;
    super.introduce(to, via);
    this.peer.connections.find(to)?.call?.suggest(via);
  }

  /** Resolves, with whether it has, once the link has found the path that it will keep. */
  async settle(to: PeerId, patienceMs: number): Promise<boolean> {
    const deadlineMs = this.env.nowMs() + patienceMs;
    const link = { isLost: false };
    const release: Cancel = this.keep(to, Infinity, () => (link.isLost = true));
    const isSettled = (): boolean => this.peer.connections.find(to)?.line?.dialler.settled === true;
    while (!isSettled() && !link.isLost && !this.closed && this.env.nowMs() < deadlineMs)
      await this.sleep(WATCH_DIAL_EVERY_MS);
    release();
    return isSettled();
  }

  /** The round trip that a match would have. Undefined if that peer cannot be reached in time. */
  async measure(to: PeerId, patienceMs: number): Promise<number | undefined> {
    const deadlineMs = this.env.nowMs() + patienceMs;
    if (!(await this.settle(to, patienceMs))) return undefined;
    // The first swap gives this end a round trip by the final path. The other end has its own by the second.
    const coordinate = await this.ask(
      to,
      SWAP_COORDINATES,
      this.coordinate,
      Math.max(1, deadlineMs - this.env.nowMs()),
    );
    const rttMs = this.rttMs(to);
    if (!coordinate || rttMs === undefined) return undefined;
    this.surveyor.note(to, coordinate);
    this.tell(to, SWAP_COORDINATES, this.coordinate);
    return Math.min(MAX_RTT_MS, rttMs);
  }
}
