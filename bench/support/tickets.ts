// Tickets for the functions that form matches, with no seeker behind them.
import { NOWHERE } from '../../src/latency/coordinate.js';
import type { Waiting } from '../../src/matchmaking/forming/units.js';

export function waitingTicket(peer: string, fields: Partial<Waiting> = {}): Waiting {
  return {
    peer,
    player: `player of ${peer}`,
    id: 0,
    waitedMs: 0,
    rating: 0,
    coordinate: NOWHERE,
    attributes: [],
    traits: {},
    party: [],
    opening: undefined,
    avoid: [],
    findings: new Map(),
    ...fields,
  };
}
