// A running room, as the server that keeps it sees it, and the plain kind: one that this server alone computes.
import type { PlaymeshError } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import type { Host } from '../room/host/host.js';
import type { Simulation } from '../room/host/simulation.js';
import { openHosting } from '../room/open.js';
import type { ToClient } from '../room/protocol.js';

export interface Venue {
  readonly simulation: Simulation;
  readonly host: Host;
  readonly tickMs: number;
  /** Resolves if it stops by itself: with the error, or with none when the game has ended. */
  readonly over: Promise<PlaymeshError | undefined>;
  turnAwayNewcomers(): void;
  /** Computes no more ticks, and keeps the code until it is closed. */
  halt(): void;
  /** Without a farewell, the clients look for the room elsewhere. */
  close(farewell: ToClient | undefined): Promise<void>;
}

export async function openVenue(peer: PeerCore, code: string, simulation: Simulation, shared: boolean): Promise<Venue> {
  const hosting = await openHosting(peer, simulation, { code, shared }, ({ host }) => {
    for (const { seat } of simulation.roster.members) host.adopt(seat);
  });
  const { play, host, listing } = hosting;
  listing.update({ rank: hosting.rank() });
  return {
    simulation,
    host,
    get tickMs() {
      return hosting.stats.tickMs;
    },
    over: new Promise((resolve) => {
      play.on('error', resolve);
      play.on('end', () => resolve(undefined));
    }),
    turnAwayNewcomers() {
      host.admitsNewcomers = false;
      listing.update({ rank: 0 });
    },
    halt: () => hosting.halt(),
    async close(farewell) {
      await Promise.all([play.closed || hosting.close(farewell), play.leave()]);
    },
  };
}
