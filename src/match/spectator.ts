// A spectator's match. It plays confirmed ticks only, a little behind its feed, and passes that on to later spectators.
import { SLEPT_MS } from '../base/alarm.js';
import { PlaymeshError } from '../base/errors.js';
import type { Game } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import { rosterOf } from '../sync/announcer.js';
import { LocalSeats } from '../sync/local-seats.js';
import type { Standing } from './feeds.js';
import { Follower, type FollowerOwner } from './follower.js';
import type { Gathering } from './gather.js';
import { OnlineMatch } from './online-match.js';
import { doorError } from './refusals.js';

/** Played this far behind the feed, so that its bursts do not show. */
const BUFFER_MS = 100;
/** Further behind than this, it skips ahead rather than speeds up. */
const MAX_BUFFER_MS = 400;
const MAX_TICKS_PER_FRAME = 60;
/** After so many failures in a row, the hub is asked for new contacts. */
const FAILURES_PER_ROUND = 8;
const LOST_MS = 20_000;
/** Players who leave together each believe that the others play on, so none says that it is over. */
const DESERTED_MS = 4000;

export class SpectatorMatch extends OnlineMatch implements FollowerOwner {
  readonly applicant = undefined;
  rank: number;
  protected readonly follower: Follower;
  #askedAtFailures = 0;

  constructor(peer: PeerCore, game: Game, gathering: Gathering) {
    super(peer, game, gathering, new LocalSeats([]));
    this.rank = gathering.rank;
    this.follower = new Follower(this.venue, this.door, this, gathering.contacts);
    this.pacer.nextFrameMs = peer.env.nowMs();
  }

  adopting(): boolean {
    return this.isOpen;
  }

  refused(reason: Parameters<FollowerOwner['refused']>[0]): PlaymeshError {
    return doorError(reason, this.gathering.application.code, false);
  }

  protected get standing(): Standing {
    return this.follower.adopted ? { rank: this.rank } : undefined;
  }

  protected get goesOn(): boolean {
    return !this.follower.isOver;
  }

  protected hear(): void {
    // Beacons and answers to probes are for players.
  }

  protected frame(nowMs: number, lateMs: number): number {
    const { follower, pacer, stage, tickMs } = this;
    if (lateMs > SLEPT_MS) follower.excuse(nowMs);
    pacer.limitDebt(nowMs, 1);
    const bufferedTicks = follower.availableTicks - this.ticks;
    const excessTicks = bufferedTicks - BUFFER_MS / tickMs;
    const steps =
      bufferedTicks * tickMs > MAX_BUFFER_MS ? Math.min(MAX_TICKS_PER_FRAME, Math.ceil(excessTicks / 2)) : 1;
    follower.update(this.ticks + steps, nowMs);
    if (!this.isOpen && follower.adopted) {
      stage.announcer.silentBefore = 0;
      stage.announcer.roster = rosterOf(stage.log.seatsAt(this.ticks));
      this.open();
      return nowMs + tickMs;
    }
    const ticksBefore = this.ticks;
    stage.advance(Math.min(stage.log.completeTicks, this.ticks + steps));
    follower.checkState(nowMs);
    pacer.endFrame(this.ticks > ticksBefore, -excessTicks / 2);
    pacer.ticks = this.ticks;
    if (follower.isOver && this.ticks === ticksBefore) this.close(undefined);
    else this.#checkFeed(nowMs);
    return pacer.nextFrameMs;
  }

  #checkFeed(nowMs: number): void {
    const { follower } = this;
    const isLoading = follower.feeder?.accepted === true && !follower.feeder.feeds;
    if (follower.wasLeft && !isLoading && nowMs - follower.grewAtMs > DESERTED_MS) follower.isOver = true;
    if (nowMs - follower.grewAtMs > LOST_MS && !isLoading) {
      throw new PlaymeshError(
        this.isOpen ? 'match-lost' : 'match-unreachable',
        'Nobody in this match answers. Watch it again.',
      );
    }
    if (follower.failures < this.#askedAtFailures) this.#askedAtFailures = 0;
    if (!this.isOpen || follower.failures < this.#askedAtFailures + FAILURES_PER_ROUND) return;
    this.#askedAtFailures = follower.failures;
    this.gathering.hold.askAgain((contacts, rank) => {
      // With a new rank, its old followers could become its feeders.
      this.feeds.close(false, this.clock.nowMs());
      this.rank = rank;
      follower.suggest(contacts);
    });
  }
}
