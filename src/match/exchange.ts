// A match's side of the network: it sends this seat's inputs to every opponent, and puts theirs in the log.
import type { DropReason } from '../base/drops.js';
import type { PeerCore } from '../peer/peer.js';
import type { Log } from '../sync/log.js';
import { chargeOf, LOG_TICKS, type SeatLog } from '../sync/seat-log.js';
import { BitWriter } from '../wire/bits.js';
import { copyOf } from '../wire/bytes.js';
import { decode } from '../wire/codec.js';
import type { GroupMember, Message, PeerId } from '../wire/hub-protocol.js';
import { decodeValue } from '../wire/value.js';
import { Departures, type Table } from './departures.js';
import type { Desyncs } from './desyncs.js';
import { COMMAND_BUDGET_BYTES, MAX_UNACKED_TICKS, OBSTRUCTION_MS, SILENCE_MS } from './limits.js';
import { Notice, readInputPacket, writeInputPacket } from './messages.js';
import { Opponent } from './opponent.js';
import type { Pacer } from './pacer.js';

/** Often enough for pacing, and a third of a byte a tick. */
const LAG_EVERY_PACKETS = 5;

export class Exchange implements Table {
  readonly log: Log;
  readonly own: SeatLog;
  readonly opponents: readonly Opponent[];
  confirmedTicks = 0;
  readonly #peer: PeerCore;
  readonly #pacer: Pacer;
  readonly #desyncs: Desyncs;
  readonly #departures = new Departures(this);
  readonly #byPeer = new Map<PeerId, Opponent>();
  readonly #writer = new BitWriter();
  readonly #stopListening: (() => void)[];
  #present: readonly Opponent[];
  #packets = 0;
  #flowedAtMs: number;

  constructor(
    peer: PeerCore,
    matchId: string,
    members: readonly GroupMember[],
    log: Log,
    pacer: Pacer,
    desyncs: Desyncs,
  ) {
    const { connections } = peer;
    const lanes = { inputs: `inputs ${matchId}`, notices: `notices ${matchId}` };
    this.#peer = peer;
    this.#pacer = pacer;
    this.#desyncs = desyncs;
    this.#flowedAtMs = peer.env.nowMs();
    this.log = log;
    this.own = log.of(members.find((member) => member.peer === peer.id)!.seat)!;
    for (const { seat, peer: id } of members.filter((member) => member.peer !== peer.id)) {
      const lost = (): void => this.#departures.giveUpOn([this.#byPeer.get(id)!]);
      this.#byPeer.set(id, new Opponent(log.of(seat)!, connections.to(id), lanes, lost));
    }
    this.opponents = this.#present = [...this.#byPeer.values()];
    this.#stopListening = [
      connections.listen(lanes.inputs, (from, data) => this.#receive(from, data, this.#receiveInputs)),
      connections.listen(lanes.notices, (from, data) => this.#receive(from, data, this.#receiveNotice)),
    ];
  }

  /** The opponents who are not gone. */
  get present(): readonly Opponent[] {
    if (this.#present.some(isGone)) this.#present = this.#present.filter((opponent) => !opponent.gone);
    return this.#present;
  }

  get advantageTicks(): number {
    let sum = 0;
    for (const { advantage } of this.present) sum += advantage.ticks;
    return sum / Math.max(1, this.present.length);
  }

  get slowestRttMs(): number {
    let rttMs = 0;
    for (const opponent of this.present) rttMs = Math.max(rttMs, opponent.rttMs);
    return rttMs;
  }

  /** Whether packets could carry this seat's inputs up to `tick`. */
  canCarry(tick: number): boolean {
    for (const { ackedTicks } of this.present) if (tick - ackedTicks > MAX_UNACKED_TICKS) return false;
    return true;
  }

  hasRoomFor(tick: number): boolean {
    return tick <= this.confirmedTicks + LOG_TICKS / 2;
  }

  /** Every packet carries all that is unacknowledged, so the next one repairs a loss without being asked. */
  send(): void {
    const checkpoint = this.#desyncs.takeCheckpoint();
    const tellsLag = this.#packets++ % LAG_EVERY_PACKETS === 0;
    for (const opponent of this.present) {
      const lag = tellsLag ? opponent.advantage.lag : undefined;
      const header = { from: opponent.ackedTicks, to: this.own.received, ack: opponent.log.received, lag, checkpoint };
      opponent.sendInputs(copyOf(writeInputPacket(this.#writer, header, this.log.schema, this.own)));
    }
  }

  /** This machine slept, so the silence was its own. */
  excuse(nowMs: number): void {
    this.#flowedAtMs = nowMs;
    for (const opponent of this.opponents) opponent.lastHeardMs = nowMs;
  }

  dropUnresponsive(nowMs: number, isFlowing: boolean): void {
    if (isFlowing) this.#flowedAtMs = nowMs;
    let silentMs = 0;
    for (const { lastHeardMs } of this.present) silentMs = Math.max(silentMs, nowMs - lastHeardMs);
    if (silentMs > SILENCE_MS) {
      // If this peer is the one cut off, it must give up on all at once, and not tell some that the others are gone.
      this.#departures.giveUpOn(this.present.filter(({ lastHeardMs }) => nowMs - lastHeardMs > SILENCE_MS / 2));
    } else if (nowMs - this.#flowedAtMs > OBSTRUCTION_MS) {
      this.#flowedAtMs = nowMs;
      const { awaited } = this.#departures;
      const holdsUp = ({ log, ackedTicks }: Opponent): boolean =>
        log.complete <= this.log.completeTicks || this.own.received - ackedTicks >= MAX_UNACKED_TICKS / 2;
      this.#departures.giveUpOn(awaited.length > 0 ? awaited : this.present.filter(holdsUp));
    }
  }

  close(): void {
    this.#departures.leave();
    for (const stop of this.#stopListening) stop();
  }

  #receive(id: PeerId, data: Uint8Array, handle: (from: Opponent, data: Uint8Array) => boolean): boolean {
    const from = this.#byPeer.get(id);
    if (from === undefined) return this.#drop('unexpected');
    if (from.gone) return true;
    if (!handle(from, data)) return false;
    from.lastHeardMs = this.#peer.env.nowMs();
    return true;
  }

  readonly #receiveInputs = (from: Opponent, data: Uint8Array): boolean => {
    const packet = readInputPacket(data, this.log.schema, from.log);
    if (packet === undefined || packet.ack > this.own.received || !this.hasRoomFor(packet.to)) return false;
    for (const input of packet.fresh) from.log.append(input);
    from.ackedTicks = Math.max(from.ackedTicks, packet.ack);
    if (packet.to > 0 && this.#pacer.ticks > 0) {
      from.advantage.measure(this.#pacer.ticks + this.#pacer.alpha(this.#peer.env.nowMs()) - packet.to);
    }
    from.advantage.theirLag = packet.lag ?? from.advantage.theirLag;
    if (packet.checkpoint) this.#desyncs.compare(from, packet.checkpoint);
    return true;
  };

  readonly #receiveNotice = (from: Opponent, data: Uint8Array): boolean => {
    const notice = decode(Notice, data);
    switch (notice?.type) {
      case 'ready':
        from.readyAtMs ??= this.#peer.env.nowMs() - from.rttMs / 2;
        return true;
      case 'command':
        return this.#receiveCommand(from, notice);
      case 'report':
        return this.#departures.receive(from, notice) || this.#drop('malformed');
      case 'hashes':
        this.#desyncs.receive(from, notice);
        return true;
      case undefined:
        return this.#drop('malformed');
    }
  };

  #receiveCommand(from: Opponent, { seat, index, name, data }: Message<Notice, 'command'>): boolean {
    const log = this.log.of(seat);
    if (log === undefined || log === this.own) return this.#drop('unexpected');
    // A departed seat's commands come from everyone who has them.
    if (index < log.commandCount || log.endTick < Infinity) return true;
    const fits = log.commandBytes + chargeOf({ data }) <= 3 * COMMAND_BUDGET_BYTES;
    if (fits && index === log.commandCount && decodeValue(data) !== undefined) {
      log.addCommand({ seat, name, data: copyOf(data) });
      return true;
    }
    // The seat's log cannot go on past a command that is missing.
    this.#departures.giveUpOn([from]);
    return this.#drop(fits ? 'malformed' : 'overLimit');
  }

  #drop(reason: DropReason): false {
    this.#peer.drops.count(reason);
    return false;
  }
}

function isGone(opponent: Opponent): boolean {
  return opponent.gone;
}
