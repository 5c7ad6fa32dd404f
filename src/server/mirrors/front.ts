// A mirror's side towards its clients, for as long as it holds the world: a host that serves its share of the seats.
import { sleep } from '../../base/sleep.js';
import { TokenBucket } from '../../base/token-bucket.js';
import { Listing } from '../../peer/listing.js';
import type { PeerCore } from '../../peer/peer.js';
import { dismissal, Host } from '../../room/host/host.js';
import type { Turn } from '../../room/host/turn.js';
import type { ToClient } from '../../room/protocol.js';
import { COMMAND_BUDGET_BYTES, LOG_TICKS } from '../../sync/limits.js';
import type { PeerId } from '../../wire/hub-protocol.js';
import type { World, WorldReport } from './world.js';

const FAREWELL_PATIENCE_MS = 500;
const ENDING_MS = 3000;
const COMMAND_OVERHEAD_BYTES = 8;

export class Front {
  readonly host: Host;
  readonly #peer: PeerCore;
  readonly #world: World;
  readonly #listing: Listing;
  readonly #allowances = new Map<number, TokenBucket>();
  /** The seats that this mirror has been serving. One that has no place is on its way out. */
  #served = new Set<number>();
  /** Seats whose leaving is on its way through the council, perhaps behind their joining. */
  readonly #vacating = new Set<number>();
  #holders: readonly PeerId[];

  constructor(peer: PeerCore, code: string, sharedKey: string, world: World, holders: readonly PeerId[]) {
    const { simulation } = world;
    const room = simulation.genesis.charter.id;
    this.#peer = peer;
    this.#world = world;
    this.#holders = holders;
    this.host = new Host(peer, code, simulation);
    this.host.mayGive = (seat) => this.#holders[seat % this.#holders.length] === peer.id && !this.#vacating.has(seat);
    this.host.redirect = (client) => {
      const seat = simulation.roster.members.find((member) => member.peer === client)?.seat;
      const server = world.servers.get(seat ?? -1) ?? peer.id;
      return server === peer.id ? undefined : { type: 'moved', peer: server, room };
    };
    this.#adoptSeats();
    this.#listing = new Listing(peer, { code, room, heir: undefined, sharedKey, rank: this.host.freeSeats.length });
  }

  /** Undefined if there is nothing to tell. */
  collect(tick: number): Turn | undefined {
    const { changes, moves, commands } = this.host.collect(tick);
    for (const { type, seat } of changes) if (type === 'leave') this.#vacating.add(seat);
    const flooders = new Set(commands.filter((command) => !this.#allows(command)).map(({ seat }) => seat));
    for (const guest of flooders.size > 0 ? this.host.guests : []) {
      if (flooders.has(guest.seat)) this.host.gone(guest, 'flooding');
    }
    const turn = { changes, moves, commands: commands.filter(({ seat }) => !flooders.has(seat)) };
    return changes.length + moves.length + turn.commands.length > 0 ? turn : undefined;
  }

  /** Throws what the game's hooks throw. */
  publish(report: WorldReport, holders: readonly PeerId[]): void {
    const { host } = this;
    const hasChanged = report.changes.length + report.latecomers.length > 0 || holders.join() !== this.#holders.join();
    this.#holders = holders;
    for (const { type, seat } of report.changes) if (type === 'leave') this.#vacating.delete(seat);
    for (const { seat, peer } of report.latecomers) {
      // No leaving is reported for a seat that went to another mirror.
      if (this.#world.servers.get(seat) !== this.#peer.id) this.#vacating.delete(seat);
      const place = host.places.find((each) => each.seat === seat && each.peer === peer);
      if (place) host.release(place, dismissal('full'));
    }
    if (hasChanged) {
      this.#adoptSeats();
      this.#listing.update({ rank: host.freeSeats.length });
    }
    host.publish(report);
  }

  turnAwayNewcomers(): void {
    this.host.admitsNewcomers = false;
    this.#listing.update({ rank: 0 });
  }

  /** Resolves when the clients have the last state and the farewell, or seem not to get them. */
  async finish(farewell: ToClient): Promise<void> {
    const { env } = this.#peer;
    const { genesis, tickMs } = this.#world.simulation;
    const untilMs = env.nowMs() + ENDING_MS;
    const links = this.host.guests.map(({ connection }) => connection);
    this.#listing.close(false);
    this.host.stopAdmitting();
    while (!this.host.sendLast(farewell, env.nowMs() >= untilMs)) {
      await sleep(env, genesis.charter.stride * tickMs);
    }
    await this.#peer.connections.drain(links, FAREWELL_PATIENCE_MS);
  }

  close(farewell: ToClient | undefined): Promise<void> {
    this.#listing.close(false);
    return this.#peer.connections.drain(this.host.close(farewell), FAREWELL_PATIENCE_MS);
  }

  #adoptSeats(): void {
    const { host } = this;
    const own = [...this.#world.servers].flatMap(([seat, server]) => (server === this.#peer.id ? [seat] : []));
    for (const seat of own.filter((each) => !this.#served.has(each) && !this.#vacating.has(each))) {
      const place = host.places.find((each) => each.seat === seat);
      if (place?.peer === this.#world.simulation.roster.at(seat)?.peer) continue;
      if (place) host.release(place, dismissal('full'));
      host.adopt(seat);
    }
    this.#served = new Set(own);
  }

  /** All commands pass through the match. Each seat has a share of half of its budget, so that none holds up the rest. */
  #allows({ seat, name, data }: Turn['commands'][number]): boolean {
    const { game, tickMs } = this.#world.simulation;
    const shareBytes = COMMAND_BUDGET_BYTES / 2 / game.maxPlayers;
    const allowance =
      this.#allowances.get(seat) ?? new TokenBucket((1000 * shareBytes) / (LOG_TICKS * tickMs), shareBytes / 2);
    this.#allowances.set(seat, allowance);
    return allowance.take(name.length + data.length + COMMAND_OVERHEAD_BYTES, this.#peer.env.nowMs());
  }
}
