// A player's side of the network: it sends this stint's inputs to every opponent, and puts theirs in the log.
import type { Command } from '../game/runner.js';
import { LOG_REACH_TICKS } from '../sync/limits.js';
import type { Audience } from '../sync/local-seats.js';
import type { Stint } from '../sync/stint.js';
import { acceptCommand } from '../sync/tail.js';
import { BitWriter } from '../wire/bits.js';
import { copyOf } from '../wire/bytes.js';
import { decode } from '../wire/codec.js';
import type { Message } from '../wire/hub-protocol.js';
import { Departures } from './departures.js';
import { Desyncs } from './desyncs.js';
import { readInputPacket, writeInputPacket } from './input-packet.js';
import { MAX_UNACKED_TICKS } from './limits.js';
import { Echo, Notice } from './notices.js';
import { Opponent, type OpponentHandlers } from './opponent.js';
import { Sealing } from './sealing.js';
import type { Table } from './table.js';
import type { Venue } from './venue.js';

/** Often enough for pacing, and a third of a byte a tick. */
const LAG_EVERY_TICKS = 5;
/** A few packets' worth. */
const PROMPT_BYTES = 4096;
/** Founders may still be dialling, and a newcomer has yet to hear that it is in. */
const FOUNDER_PATIENCE_MS = 4000;
const NEWCOMER_PATIENCE_MS = 300;

export class Exchange implements Table, Audience, OpponentHandlers {
  readonly venue: Venue;
  readonly own: Stint;
  readonly departures = new Departures(this);
  readonly desyncs = new Desyncs(this);
  mustStartOver = false;
  readonly #sealing: Sealing | undefined;
  readonly #arrived: (from: Opponent, toTick: number) => void;
  readonly #met = new WeakSet<Stint>();
  readonly #writer = new BitWriter();
  #metStints: readonly Stint[] = [];
  #present: readonly Opponent[] = [];
  #ticksSinceLag = LAG_EVERY_TICKS;

  /** `arrived` hears of each packet that brings an opponent's inputs further, up to `toTick`. */
  constructor(venue: Venue, own: Stint, arrived: (from: Opponent, toTick: number) => void) {
    this.venue = venue;
    this.own = own;
    this.#arrived = arrived;
    this.#sealing = venue.rules.commitReveal ? new Sealing(this, arrived) : undefined;
    this.#met.add(own);
    this.settle();
  }

  get present(): readonly Opponent[] {
    if (this.#present.some(isGone)) this.#present = this.#present.filter((opponent) => !opponent.gone);
    return this.#present;
  }

  get isPrompt(): boolean {
    return (
      this.#sealing !== undefined || this.present.every(({ undeliveredBytes }) => undeliveredBytes <= PROMPT_BYTES)
    );
  }

  /** Brings the log up to date with what has come, and meets the stints that it admits. */
  settle(): void {
    const { log } = this.venue.stage;
    log.settle();
    if (log.stints === this.#metStints) return;
    this.#metStints = log.stints;
    for (const stint of log.stints) if (!stint.ended && !this.#met.has(stint)) this.#meet(stint);
    this.departures.admitted();
  }

  /** Whether packets could carry this stint's inputs up to `tick`. */
  canCarry(tick: number): boolean {
    for (const { ackedTicks } of this.present) if (tick - ackedTicks > MAX_UNACKED_TICKS) return false;
    return true;
  }

  /** Every packet carries all that is unacknowledged, so the next one repairs a loss without being asked. */
  sendInputs(ticksSinceLast: number): void {
    const checkpoint = this.desyncs.takeCheckpoint();
    this.#ticksSinceLag += ticksSinceLast;
    const tellsLag = this.#ticksSinceLag >= LAG_EVERY_TICKS;
    if (tellsLag) this.#ticksSinceLag = 0;
    for (const opponent of this.present) {
      const from = opponent.ackedTicks;
      const to = this.#sealing ? from : Math.max(from, this.own.received);
      const header = {
        from,
        to,
        ack: opponent.stint.received,
        lag: tellsLag ? opponent.advantage.lag : undefined,
        checkpoint,
      };
      opponent.sendInputs(copyOf(writeInputPacket(this.#writer, header, this.venue.stage.log.schema, this.own)));
    }
    this.#sealing?.send();
  }

  send(command: Command, index: number): void {
    if (!this.#sealing) for (const opponent of this.present) opponent.tell({ type: 'command', index, ...command });
  }

  giveUpOn(opponents: readonly Opponent[]): void {
    if (!this.mustStartOver) this.departures.giveUpOn(opponents);
  }

  expel(opponent: Opponent): void {
    this.venue.expelled.add(opponent.stint.peer);
    this.giveUpOn([opponent]);
  }

  startOver(): void {
    if (this.mustStartOver) return;
    this.mustStartOver = true;
    this.departures.leave(false);
  }

  lost(opponent: Opponent): void {
    this.giveUpOn([opponent]);
  }

  inputs(from: Opponent, data: Uint8Array): boolean {
    const { log, timeline } = this.venue.stage;
    const packet = readInputPacket(data, log.schema, from.stint);
    if (packet === undefined || packet.to > timeline.confirmedTicks + LOG_REACH_TICKS) return false;
    const isFresh = packet.fresh[0]!.length > 0;
    // A newcomer's feed may have given it more than was sent to it, but never more than there is.
    if (packet.ack > Math.max(this.own.received, from.ackedTicks) || (isFresh && this.#sealing)) return false;
    from.stint.logs.forEach((seat, place) => {
      for (const input of packet.fresh[place]!) seat.append(input);
    });
    from.ackedTicks = Math.max(from.ackedTicks, packet.ack);
    from.advantage.theirLag = packet.lag ?? from.advantage.theirLag;
    if (isFresh) this.#arrived(from, packet.to);
    if (packet.checkpoint) this.desyncs.compare(from, packet.checkpoint);
    return true;
  }

  notice(from: Opponent, data: Uint8Array): boolean {
    // A copy, since some notices are kept.
    const notice = decode(Notice, copyOf(data));
    if (notice !== undefined && this.#handle(from, notice)) return true;
    // Notices build on each other, so nothing can follow one that is refused.
    this.giveUpOn([from]);
    this.venue.peer.drops.count('malformed');
    return false;
  }

  echo(from: Opponent, data: Uint8Array): boolean {
    const notices = decode(Echo, data);
    const isSound = notices?.every(
      (notice) => (notice.type === 'commit' || notice.type === 'reveal') && this.#handle(from, notice),
    );
    return isSound ?? false;
  }

  #handle(from: Opponent, notice: Notice): boolean {
    switch (notice.type) {
      case 'command':
        return this.#sealing === undefined && this.#takeCommand(from, notice);
      case 'commit':
        return this.#sealing?.committed(from, notice) ?? false;
      case 'reveal':
        return this.#sealing?.revealed(from, notice) ?? false;
      case 'ready':
        from.readyAtMs ??= this.venue.peer.env.nowMs() - from.rttMs / 2;
        from.pace = { ...from.pace, rttMs: notice.rttMs };
        break;
      case 'pace':
        from.pace = notice;
        break;
      case 'tail':
      case 'report':
        // A stint that the sender knows of may be admitted by inputs that have come and are not yet applied.
        this.settle();
        if (!from.gone) this.departures.receive(from, notice);
        break;
      case 'ended':
        from.ending ??= { ticks: notice.ticks, hash: notice.hash, checked: false };
        break;
      case 'wantState':
        this.desyncs.sendState(from);
        break;
      default:
        this.desyncs.receive(from, notice);
    }
    return true;
  }

  #takeCommand({ stint }: Opponent, command: Message<Notice, 'command'>): boolean {
    const log = stint.logs.find(({ seat }) => seat === command.seat);
    if (log === undefined || command.index > log.commandCount) return false;
    // It may have come already, in a feed or in the tail of a peer that left.
    return command.index < log.commandCount || acceptCommand(stint, log, command);
  }

  #meet(stint: Stint): void {
    const isFounding = stint.knownFrom === 0 && this.own.knownFrom === 0;
    const opponent = new Opponent(
      this.venue,
      this.own,
      stint,
      isFounding ? FOUNDER_PATIENCE_MS : NEWCOMER_PATIENCE_MS,
      this,
    );
    this.#met.add(stint);
    this.#present = [...this.#present, opponent];
    if (!isFounding) this.departures.greet(opponent);
    if (this.#sealing) return;
    for (const log of this.own.logs) {
      const first = log.at(opponent.ackedTicks - 1).commandCount;
      log
        .commands(first, log.commandCount)
        .forEach((command, offset) => opponent.tell({ type: 'command', index: first + offset, ...command }));
    }
  }
}

function isGone(opponent: Opponent): boolean {
  return opponent.gone;
}
