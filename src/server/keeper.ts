// Looks after one open room: saves it now and then, and closes it when it is empty, over, or the server stops.
import { Alarm } from '../base/alarm.js';
import { show, wrapThrown } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import type { Policy } from './options.js';
import { saveNameOf, writeSave } from './save-format.js';
import type { Closing, SaveStore } from './types.js';
import { inRoom, type Venue } from './venue.js';

const LOOK_EVERY_MS = 250;
/** Whoever asked for the room has this long to arrive. */
const ARRIVAL_MS = 10_000;
/** A seat that is in no save is lost in a crash, so a change of seats is saved this soon. */
const SEATS_SAVED_WITHIN_MS = 1000;

export class Keeper {
  readonly code: string;
  readonly venue: Venue;
  /** Resolves when the room is closed and its last save is written. */
  readonly closed: Promise<{ reason: Closing; isSaved: boolean }>;
  isClosing = false;
  readonly #peer: PeerCore;
  readonly #policy: Policy;
  readonly #alarm: Alarm;
  #resolve!: (outcome: Awaited<Keeper['closed']>) => void;
  /** A room that nobody ever entered leaves no save. */
  #wasEntered = false;
  #emptyUntilMs: number;
  #stopByMs = Infinity;
  #savedAtMs: number;
  #savedSeats: unknown;
  #storing: Promise<unknown> | undefined;

  constructor(peer: PeerCore, policy: Policy, code: string, venue: Venue) {
    this.#peer = peer;
    this.#policy = policy;
    this.code = code;
    this.venue = venue;
    this.closed = new Promise((resolve) => (this.#resolve = resolve));
    this.#savedAtMs = peer.env.nowMs();
    this.#emptyUntilMs = this.#savedAtMs + ARRIVAL_MS;
    this.#alarm = new Alarm(peer.env, () => this.#look());
    this.#alarm.by(this.#savedAtMs);
    void venue.over.then((error) => {
      if (error) peer.report(inRoom(code, error));
      return this.#close(error ? 'failed' : 'ended');
    });
  }

  get players(): number {
    return this.venue.places.filter(({ away }) => !away).length;
  }

  drain(byMs: number): void {
    if (this.isClosing) return;
    this.#stopByMs = Math.min(this.#stopByMs, byMs);
    this.venue.turnAwayNewcomers();
    this.#look();
  }

  #look(): void {
    const nowMs = this.#peer.env.nowMs();
    const { simulation, places } = this.venue;
    const { seats } = simulation.roster.seating;
    if (seats.length + places.length > 0) {
      this.#wasEntered = true;
      this.#emptyUntilMs = nowMs + LOOK_EVERY_MS + this.#policy.closeEmptyMs;
    }
    const isDrained = nowMs >= this.#stopByMs || (this.#stopByMs < Infinity && this.players === 0);
    if (isDrained || nowMs >= this.#emptyUntilMs) return void this.#close(isDrained ? 'stopped' : 'empty');
    const waitMs = Math.min(this.#policy.saveEveryMs, seats === this.#savedSeats ? Infinity : SEATS_SAVED_WITHIN_MS);
    if (!this.#storing && nowMs >= this.#savedAtMs + waitMs) {
      [this.#savedAtMs, this.#savedSeats] = [nowMs, seats];
      this.#storing = this.#save().then(() => (this.#storing = undefined));
    }
    this.#alarm.by(Math.min(nowMs + LOOK_EVERY_MS, this.#stopByMs));
  }

  /** The code is given up last, so that whoever opens it next reads the last save. */
  async #close(reason: Closing): Promise<void> {
    if (this.isClosing) return;
    this.isClosing = true;
    this.#alarm.stop();
    const { venue } = this;
    const isWhole = reason === 'empty' || reason === 'stopped';
    if (isWhole) venue.halt();
    await this.#storing;
    // A tick that threw has left half a state, so the save before it stands.
    const isSaved = isWhole
      ? await this.#save()
      : reason === 'failed' || (await this.#store((saves, name) => saves.remove(name)));
    await venue.close();
    this.#resolve({ reason, isSaved });
  }

  async #save(): Promise<boolean> {
    const { code, venue } = this;
    return !this.#wasEntered || this.#store((saves, name) => saves.write(name, writeSave(code, venue.simulation)));
  }

  async #store(change: (saves: SaveStore, name: string) => Promise<void>): Promise<boolean> {
    try {
      if (this.#policy.saves) await change(this.#policy.saves, saveNameOf(this.code));
      return true;
    } catch (cause) {
      this.#peer.report(wrapThrown('save-failed', `The save of the room ${show(this.code)} is out of date`, cause));
      return false;
    }
  }
}
