// One mirror's copy of the room: the simulation, and which mirror serves each seat. The council's minutes alone change it.
import type { TurnDraft } from '../../room/host/place.js';
import type { Simulation, TickReport } from '../../room/host/simulation.js';
import { type Turn, turnCodec } from '../../room/host/turn.js';
import { type Codec, decode } from '../../wire/codec.js';
import type { PeerId } from '../../wire/hub-protocol.js';
import { holdersOf, type Minutes } from './council.js';

export interface WorldReport extends TickReport {
  /** Newcomers whose seat another mirror gave away first, as can happen while mirrors come or go. */
  readonly latecomers: readonly { seat: number; peer: PeerId }[];
}

export class World {
  readonly simulation: Simulation;
  readonly servers: Map<number, PeerId>;
  readonly turnCodec: Codec<Turn>;

  constructor(simulation: Simulation, servers = new Map<number, PeerId>()) {
    this.simulation = simulation;
    this.servers = servers;
    this.turnCodec = turnCodec(simulation.inputSchema);
  }

  /** Throws what the game throws. */
  advance(minutes: Minutes): WorldReport {
    const draft: TurnDraft = { changes: [], moves: [], commands: [] };
    const latecomers = [];
    for (const motion of minutes.motions) {
      const turn = motion.type === 'turn' && decode(this.turnCodec, motion.turn);
      if (turn) latecomers.push(...this.#merge(turn, motion.peer, draft));
    }
    draft.commands.sort((a, b) => a.seat - b.seat);
    const report = this.simulation.advance(draft);
    this.shareOut(holdersOf(minutes));
    return { ...report, latecomers };
  }

  /** Gives the seats of mirrors that have gone to those that remain. */
  shareOut(holders: readonly PeerId[]): void {
    if (holders.length === 0) return;
    const orphans = this.simulation.roster.seating.seats.filter((seat) => !holders.includes(this.servers.get(seat)!));
    orphans.forEach((seat, place) => this.servers.set(seat, holders[place % holders.length]!));
  }

  /** A mirror speaks only for its own seats. Returns the joins that came too late. */
  #merge(turn: Turn, mirror: PeerId, draft: TurnDraft): WorldReport['latecomers'] {
    const { servers } = this;
    const isOwn = ({ seat }: { seat: number }): boolean => servers.get(seat) === mirror;
    const latecomers = [];
    for (const change of turn.changes) {
      const { type, seat } = change;
      if (type === 'join' && servers.has(seat)) latecomers.push(change);
      else if (type === 'join' || isOwn(change)) {
        draft.changes.push(change.type === 'join' ? { ...change, profile: change.profile.slice() } : change);
        if (type === 'leave') servers.delete(seat);
        else servers.set(seat, mirror);
      }
    }
    draft.moves.push(...turn.moves.filter(isOwn));
    for (const command of turn.commands) if (isOwn(command)) draft.commands.push(command);
    return latecomers;
  }
}
