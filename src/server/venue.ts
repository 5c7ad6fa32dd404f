// A running room, as the server that keeps it sees it, and the plain kind: one that this server alone computes.
import { PlaymeshError, show } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import { dismissal } from '../room/host/host.js';
import type { Place } from '../room/host/place.js';
import type { Simulation } from '../room/host/simulation.js';
import { openHosting } from '../room/open.js';

export interface Venue {
  readonly simulation: Simulation;
  /** The seats that this server looks after. */
  readonly places: readonly Place[];
  readonly tickMs: number;
  /** Resolves if it stops by itself: with the error, or with none when the game has ended. */
  readonly over: Promise<PlaymeshError | undefined>;
  turnAwayNewcomers(): void;
  /** Computes no more ticks, and keeps the code until it is closed. */
  halt(): void;
  close(): Promise<void>;
}

export async function openVenue(
  peer: PeerCore,
  code: string,
  simulation: Simulation,
  sharedKey: string | undefined,
): Promise<Venue> {
  const hosting = await openHosting(peer, simulation, { code, sharedKey }, ({ host }) => {
    for (const { seat } of simulation.roster.members) host.adopt(seat);
  });
  const { play, host, listing } = hosting;
  play.detach();
  listing.update({ rank: hosting.rank() });
  return {
    simulation,
    get places() {
      return host.places;
    },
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
    halt() {
      hosting.halt();
      host.stopAdmitting();
    },
    async close() {
      // Without a farewell, the clients keep looking for the room.
      const farewell = simulation.genesis.charter.outlivesHost ? undefined : dismissal('closed');
      await Promise.all([play.closed || hosting.close(farewell), play.leave()]);
    },
  };
}

export function inRoom(code: string, error: PlaymeshError): PlaymeshError {
  return new PlaymeshError(error.code, `In the room ${show(code)}: ${error.message}`, { cause: error.cause });
}
