// `findMatch` and `findPlayers`: from a queue to the peers that have agreed to play.
import { onAbort } from '../base/abort.js';
import { coreOf, type PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { Agent } from './agent.js';
import { untilListed } from './hub-line.js';
import { foundMatchOf, lineupOf } from './lineup.js';
import type { Pact } from './pact.js';
import { type Rulebook, rulebookOf, rulesOf } from './queue.js';
import type { Wish } from './search.js';
import type { FindMatchOptions, FindPlayersOptions, FoundMatch, Lineup, Queue, RingStatus } from './types.js';
import { wishForPlayers, wishToPlay } from './wish.js';

const agents = new WeakMap<PeerCore, Agent>();

/** Searches until all players of a match have agreed to it, or until `signal` fires. */
export async function findMatch(peer: Peer, queue: Queue, options: FindMatchOptions = {}): Promise<FoundMatch> {
  const core = coreOf(peer);
  const rules = rulebookOf(queue, (error) => core.report(error));
  const { proposal, key } = await search(core, queue, rules, wishToPlay(core.id, rules, options), options);
  const found = foundMatchOf(rules, proposal, key);
  if (rules.plays === 'room' && !found.backfill && found.host !== core.id)
    await untilListed(core, found.code, options.signal);
  return found;
}

/** Backfill: offers free seats of a running match or room. Resolves as soon as one seeker or more has taken some. */
export async function findPlayers(peer: Peer, queue: Queue, options: FindPlayersOptions): Promise<Lineup> {
  const core = coreOf(peer);
  const rules = rulebookOf(queue, (error) => core.report(error));
  return lineupOf(rules, (await search(core, queue, rules, wishForPlayers(rules, options), options)).proposal);
}

/** This peer's part in a queue's ring, for debugging and for display. */
export function inspectRing(peer: Peer, queue: Queue): RingStatus {
  const status = agents.get(coreOf(peer))?.rings?.memberOf(rulesOf(queue).name)?.status;
  return status ?? { role: 'none', members: [], recruit: undefined, tickets: 0, proposals: 0 };
}

function search(peer: PeerCore, queue: Queue, rules: Rulebook, wish: Wish, options: FindMatchOptions): Promise<Pact> {
  peer.assertOpen();
  const agent = agents.get(peer) ?? new Agent(peer);
  agents.set(peer, agent);
  const running = agent.search(rules, queue.runsOn === 'hub', wish, options);
  return running.outcome.finally(onAbort(options.signal, 'The search', (error) => running.fail(error)));
}
