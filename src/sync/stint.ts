// A stint: one unbroken run of one peer's inputs, for the seats of its local players.
//
// A player who drops out and comes back has a new stint in the same seat. So a stint only ever grows and then ends,
// and all that peers need to agree on is where.
import { hashBytes, hashText, mix } from '../base/hash.js';
import type { InputSchema } from '../game/input.js';
import { bool, bytes, list, optional, struct, u32, type ValueOf, varint } from '../wire/codec.js';
import { MAX_PROFILE_BYTES, peerId, type PeerId } from '../wire/hub-protocol.js';
import { MAX_SEATS } from './limits.js';
import { SeatLog } from './seat-log.js';

/** A stint as of some tick. */
export const StintRecord = struct({
  id: u32,
  peer: peerId,
  profile: bytes(MAX_PROFILE_BYTES),
  /** Tells one `joinMatch` of a peer from the next, such as after a reload; 0 for a founder. */
  visit: u32,
  /** How many commands the earlier stints of this visit have in the log. */
  commandsBefore: varint(),
  seats: list(struct({ seat: varint(MAX_SEATS - 1), commandCount: varint() }), MAX_SEATS),
  /** The first tick after the one whose entry admitted it; 0 for a founder. */
  knownFrom: varint(),
  startTick: varint(),
  endTick: optional(varint()),
  /** Whether it takes up seats that were being held for its peer. */
  resumes: bool,
  /** Whether it gives up its seats when it ends. Otherwise they are held. */
  leaves: bool,
});
export type StintRecord = ValueOf<typeof StintRecord>;

export class Stint {
  readonly id: number;
  readonly peer: PeerId;
  readonly profile: Uint8Array;
  readonly visit: number;
  readonly commandsBefore: number;
  readonly logs: readonly SeatLog[];
  readonly knownFrom: number;
  readonly startTick: number;
  /** The first tick that this peer has of it, which is later than the start for one who came by a keyframe. */
  readonly firstTick: number;
  readonly resumes: boolean;
  /** The first tick without it. */
  endTick: number;
  leaves: boolean;

  /** `record` is as of `tick`. */
  constructor(record: StintRecord, schema: InputSchema, tick: number) {
    this.id = record.id;
    this.peer = record.peer;
    this.profile = new Uint8Array(record.profile);
    this.visit = record.visit;
    this.commandsBefore = record.commandsBefore;
    this.knownFrom = record.knownFrom;
    this.startTick = record.startTick;
    this.endTick = record.endTick ?? Infinity;
    this.resumes = record.resumes;
    this.leaves = record.leaves;
    this.firstTick = this.#clamp(tick);
    this.logs = record.seats.map(({ seat, commandCount }) => {
      return new SeatLog(
        seat,
        commandCount === 0 ? schema.neutral : { ...schema.neutral, commandCount },
        this.firstTick,
      );
    });
  }

  get seats(): number[] {
    return this.logs.map(({ seat }) => seat);
  }

  get ended(): boolean {
    return this.endTick < Infinity;
  }

  get received(): number {
    return this.logs[0]!.received;
  }

  get complete(): number {
    let ticks = Infinity;
    for (const { complete } of this.logs) ticks = Math.min(ticks, complete);
    return ticks;
  }

  get commandBytes(): number {
    return this.logs.reduce((bytes, { commandBytes }) => bytes + commandBytes, 0);
  }

  covers(tick: number): boolean {
    return tick >= this.startTick && tick < this.endTick;
  }

  /** Drops inputs that still wait for commands, so that commands from elsewhere cannot lengthen the stint unasked. */
  dropIncomplete(): void {
    const { complete } = this;
    for (const log of this.logs) log.truncate(complete);
  }

  /** Covers what it did at a complete tick. */
  digestAt(tick: number): number {
    let digest = this.id | 0;
    for (const log of this.logs) {
      digest = mix(digest, log.at(tick).digest);
      for (const { name, data } of log.commandsIn(tick, tick + 1)) digest = hashBytes(hashText(digest, name), data);
    }
    return digest;
  }

  recordAt(tick: number): StintRecord {
    const { id, peer, profile, visit, commandsBefore, knownFrom, startTick, endTick, resumes, leaves } = this;
    const seats = this.logs.map((log) => ({
      seat: log.seat,
      commandCount: log.at(this.#clamp(tick) - 1).commandCount,
    }));
    return {
      id,
      peer,
      profile,
      visit,
      commandsBefore,
      seats,
      knownFrom,
      startTick,
      endTick: endTick <= tick ? endTick : undefined,
      resumes,
      leaves,
    };
  }

  #clamp(tick: number): number {
    return Math.min(this.endTick, Math.max(this.startTick, tick));
  }
}

/** A stint that has not begun. Without `when`, it is a founder's. */
export function newStint(
  { id, peer, profile }: Pick<StintRecord, 'id' | 'peer' | 'profile'>,
  seats: readonly number[],
  when?: Pick<StintRecord, 'visit' | 'commandsBefore' | 'knownFrom' | 'startTick' | 'resumes'>,
): StintRecord {
  const founding = { visit: 0, commandsBefore: 0, knownFrom: 0, startTick: 0, resumes: false };
  const logs = seats.map((seat) => ({ seat, commandCount: 0 }));
  return { id, peer, profile, seats: logs, ...(when ?? founding), endTick: undefined, leaves: false };
}
