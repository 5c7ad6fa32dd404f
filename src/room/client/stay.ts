// A client's time with one host, from the welcome on: it takes snapshots and news, gives inputs, and fills the screen.
import type { Input } from '../../game/input.js';
import type { Emitted } from '../../game/runner.js';
import { tickRateOf } from '../../game/define.js';
import { BitWriter } from '../../wire/bits.js';
import type { Message } from '../../wire/hub-protocol.js';
import { type Move, MOVES_PER_PACKET, writeMoves } from '../moves.js';
import type { RoomPlay } from '../play.js';
import { LAG_PARTS, type ToClient } from '../protocol.js';
import { BundleReceiver, type BundleUpdate } from '../replication/bundle-stream.js';
import type { Status } from '../replication/format.js';
import { Replica } from '../replication/replica.js';
import { sheetsOf } from '../replication/sheets.js';
import { InputClock, ViewClock } from './clocks.js';
import { MAX_EXTRAPOLATED_SNAPSHOTS } from './painter.js';
import { Picture } from './picture.js';
import { type Known, Prediction } from './prediction.js';
import type { Welcome } from './search.js';
import type { SnapshotSink, Visit } from './visit.js';

/** Inputs stop this far ahead of the newest snapshot, beyond the round trip, which bounds the ticks to replay. */
const MAX_LEAD_MS = 1000;
const MAX_RTT_MS = 2000;
/** After a longer stall the ticks between are skipped. */
const MAX_CATCH_UP_MS = 250;
const MAX_STATUSES = 32;
/** The sooner a snapshot is acknowledged the smaller the next ones are, so an ack waits no longer for a ride. */
const ACK_WAIT_MS = 20;
/** While it gives no inputs, a client still shows that it is there. */
const IDLE_EVERY_MS = 100;

export class Stay implements SnapshotSink, Known {
  readonly visit: Visit;
  readonly welcome: Welcome;
  readonly tickMs: number;
  readonly replica: Replica;
  readonly bundles = [new BundleReceiver(), new BundleReceiver()];
  readonly prediction: Prediction | undefined;
  confirmedTicks: number;
  /** The next tick to give input for. */
  nextTick = 0;
  /** Whether the screen shows this host's state yet. */
  isShown = false;
  readonly #play: RoomPlay;
  readonly #wake: (dueMs: number) => void;
  readonly #picture: Picture;
  readonly #snapshotMs: number;
  readonly #writer = new BitWriter();
  readonly #moves = new Map<number, Move & { sentAtMs: number }>();
  #statuses: (Status & { snapshot: number })[] = [];
  #clocks: { input: InputClock; view: ViewClock } | undefined;
  #route: unknown;
  #newsCount = 0;
  #baseSnapshot = 0;
  #sendDueMs: number;

  /** `wake` asks for a call to `poll`. */
  constructor(play: RoomPlay, visit: Visit, welcome: Welcome, predicts: boolean, wake: (dueMs: number) => void) {
    this.#play = play;
    this.visit = visit;
    this.welcome = welcome;
    this.#wake = wake;
    this.tickMs = 1000 / tickRateOf(play.game);
    this.#snapshotMs = welcome.charter.stride * this.tickMs;
    this.confirmedTicks = welcome.ticks;
    this.#sendDueMs = play.peer.env.nowMs();
    this.replica = new Replica(sheetsOf(play.game.state));
    this.prediction = predicts ? new Prediction(play, this) : undefined;
    this.#picture = new Picture(play, this, this.prediction);
    visit.takeSnapshots(this);
  }

  /** The tick that the interpolated rows are at. */
  get viewTicks(): number {
    return (this.#clocks?.view.time ?? 0) * this.welcome.charter.stride;
  }

  get dueMs(): number {
    return Math.min(this.#sendDueMs, this.#mayAdvance ? this.tickDueMs : Infinity);
  }

  get tickDueMs(): number {
    return this.#clocks?.input.dueMsOf(this.nextTick) ?? Infinity;
  }

  inputAt(tick: number): Input | undefined {
    return this.#moves.get(tick)?.input;
  }

  rows(packet: Uint8Array): boolean {
    const received = this.replica.receive(packet);
    if (received === 'malformed' || received === 'stale') return received === 'stale';
    const nowMs = this.#play.peer.env.nowMs();
    if (received !== 'rows') this.#takeStatus(received, this.replica.snapshot, nowMs);
    if (this.tickDueMs - nowMs > ACK_WAIT_MS) this.#sendDueMs = Math.min(this.#sendDueMs, nowMs + 2);
    this.#wake(this.dueMs);
    return true;
  }

  bundle(update: BundleUpdate): boolean {
    return this.bundles[update.bundle]!.receive(update, this.#clocks?.view.time ?? 0);
  }

  news({ ticks, items }: Message<ToClient, 'news'>): void {
    const play = this.#play;
    const effects = new Map<number, Emitted[]>();
    this.#newsCount++;
    for (const item of items) {
      if (item.type === 'effect') {
        const emitted = effects.get(item.tick) ?? [];
        effects.set(item.tick, emitted);
        emitted.push({ name: item.name, data: item.data, to: undefined });
      } else if (item.change.seat < play.game.maxPlayers) {
        play.reseat([item.change], item.tick);
        this.prediction?.reseat(item.tick, item.change);
      }
    }
    for (const [tick, emitted] of effects) {
      this.#confirm(tick);
      play.effects.computed(tick, emitted);
      play.effects.confirmed(tick);
    }
    this.#confirm(ticks);
  }

  poll(nowMs: number): void {
    const clocks = this.#clocks;
    if (clocks && nowMs - this.tickDueMs > MAX_CATCH_UP_MS) {
      // Only an input that is sent can show that the clock is too far ahead, so this leaves room for one.
      const lastTick = this.replica.snapshot * this.welcome.charter.stride + this.#maxLeadTicks - 1;
      this.nextTick = Math.max(this.nextTick, Math.min(clocks.input.tickAt(nowMs), lastTick));
    }
    if (clocks && this.#mayAdvance && nowMs >= this.tickDueMs) this.#tick(clocks, nowMs);
    else if (nowMs >= this.#sendDueMs) this.#send(nowMs);
  }

  /** Shows the last state that the host sent, with nothing predicted. */
  showLast(): void {
    this.#picture.paintLast();
  }

  close(): void {
    this.visit.close();
    this.prediction?.dispose();
  }

  get #maxLeadTicks(): number {
    const rttMs = Math.min(MAX_RTT_MS, this.visit.connection.link.roundTrip.meanMs);
    return Math.ceil((MAX_LEAD_MS + rttMs + this.#snapshotMs) / this.tickMs);
  }

  get #mayAdvance(): boolean {
    return this.nextTick - this.replica.snapshot * this.welcome.charter.stride < this.#maxLeadTicks;
  }

  #takeStatus(status: Status, snapshot: number, nowMs: number): void {
    const { link, line } = this.visit.connection;
    if (this.#statuses.push({ ...status, snapshot }) > MAX_STATUSES) this.#statuses.shift();
    if (this.#clocks === undefined) {
      const { meanMs, deviationMs } = link.roundTrip;
      const deadlineMs = nowMs - meanMs - 2 * deviationMs - snapshot * this.#snapshotMs;
      const input = new InputClock(this.tickMs, this.#snapshotMs, deadlineMs);
      this.#clocks = { input, view: new ViewClock(this.#snapshotMs, snapshot, nowMs) };
      this.nextTick = input.tickAt(nowMs) + 1;
    }
    const { input, view } = this.#clocks;
    if (this.#route !== (this.#route = line?.router.current)) for (const clock of [input, view]) clock.forget();
    view.observe(snapshot, nowMs);
    const sentAtMs = status.closest && this.#moves.get(status.closest.tick)?.sentAtMs;
    if (sentAtMs !== undefined) input.observe(status.closest!.tick, sentAtMs, status.closest!.spareMs);
  }

  /** The input is read before the screen moves on, so that it belongs to what the player was looking at. */
  #tick(clocks: { input: InputClock; view: ViewClock }, nowMs: number): void {
    const play = this.#play;
    const dueMs = Math.max(this.tickDueMs, nowMs - MAX_CATCH_UP_MS);
    const tick = this.nextTick++;
    const input = this.isShown ? play.readInput(tick) : play.inputSchema.neutral;
    const lag = Math.max(1, Math.round((tick - this.viewTicks) * LAG_PARTS));
    this.#moves.set(tick, { input, lag, sentAtMs: nowMs });
    for (const old of this.#moves.keys()) {
      if (old >= tick - 2 * this.#maxLeadTicks) break;
      this.#moves.delete(old);
    }
    const commands = play.commands.take(tick, nowMs);
    for (const { number, name, data } of commands) this.visit.order({ type: 'command', tick, number, name, data });
    this.#send(nowMs);
    clocks.input.ticked();
    this.#catchUp(tick, nowMs);
    const time = clocks.view.advance(dueMs, this.replica.snapshot + MAX_EXTRAPOLATED_SNAPSHOTS);
    if (!this.isShown) return;
    this.prediction?.advance(tick, commands);
    this.#picture.paint(time);
    this.replica.forget(Math.min(time, this.#baseSnapshot));
  }

  /** Goes over to the newest snapshot whose news and values have come too. */
  #catchUp(tick: number, nowMs: number): void {
    const isWhole = ({ isReady, newsSent, valuesChangedAt }: Status): boolean =>
      isReady && newsSent <= this.#newsCount && valuesChangedAt <= this.bundles[1]!.newest.snapshot;
    const place = this.#statuses.findLastIndex(isWhole);
    if (place < 0) return;
    const { snapshot, commandsPlayed } = this.#statuses[place]!;
    this.#statuses = this.#statuses.slice(place + 1);
    this.#baseSnapshot = snapshot;
    this.#confirm(snapshot * this.welcome.charter.stride);
    const unplayed = this.#play.commands.played(commandsPlayed, nowMs);
    // One from long ago, as after a stall, would take too long to compute on from.
    if (tick - snapshot * this.welcome.charter.stride > 2 * this.#maxLeadTicks) return;
    this.prediction?.rebase(snapshot, tick, unplayed);
    this.isShown = true;
  }

  /** The host has told all effects below `ticks`, so any others that were predicted did not happen. */
  #confirm(ticks: number): void {
    const { effects } = this.#play;
    if (ticks - this.confirmedTicks > 4 * this.#maxLeadTicks) effects.abandon();
    else {
      for (let tick = this.confirmedTicks; tick < ticks; tick++) {
        effects.computed(tick, []);
        effects.confirmed(tick);
      }
    }
    this.confirmedTicks = Math.max(this.confirmedTicks, ticks);
  }

  #send(nowMs: number): void {
    const moves: Move[] = [];
    for (let move; moves.length < MOVES_PER_PACKET && (move = this.#moves.get(this.nextTick - 1 - moves.length));) {
      moves.unshift(move);
    }
    const bundles = this.bundles.map(({ newest }) => newest.snapshot);
    const packet = { acks: this.replica.acks, bundles, firstTick: this.nextTick - moves.length, moves };
    this.visit.move(writeMoves(this.#writer, this.#play.inputSchema, packet));
    this.#sendDueMs = nowMs + Math.max(IDLE_EVERY_MS, 2 * this.tickMs);
  }
}
