// What the leader of a key asks of its holders: to accept an entry, and to pass the key on to a new council.
import type { PeerId } from '../../peer/types.js';
import type { Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import { isConclusive, majorityOf, poll } from './census.js';
import type { Lead } from './election.js';
import { ACCEPT, COMMIT, type Council, INSTALL, type Parcel, RELEASE, type Vote } from './protocol.js';

/** The ballot that comes with an install. Only one proposer can be the first at a majority. */
const FOUNDING_BALLOT = 1;

const ayesOf = (votes: readonly Vote[]): Vote[] => votes.filter(({ verdict }) => verdict === 'yes');

export class Proposer {
  readonly #parts: Parts;
  readonly #dissent: (key: string, peer: PeerId) => void;

  /** `dissent` hears of a holder that said no, even if the majority did not. */
  constructor(parts: Parts, dissent: (key: string, peer: PeerId) => void) {
    this.#parts = parts;
    this.#dissent = dissent;
  }

  /** Resolves to whether it was chosen. Proposing what stands already confirms the lead, which is all that a read needs. */
  async propose(lead: Lead, entry: Signed, next: Council | undefined): Promise<boolean> {
    const { exchange } = this.#parts;
    const { key, epoch, holders, ballot } = lead;
    const isNews = entry !== lead.entry;
    if (ballot > 0 && (isNews || next !== lead.next || !lead.isChosen)) lead.step++;
    const proposal = { key, epoch, ballot, step: lead.step, next };
    // With no election first, three quarters must agree, so that any later majority can tell what was chosen.
    const isEnough = (votes: Vote[]): boolean =>
      ballot > 0
        ? ayesOf(votes).length >= majorityOf(holders)
        : 4 * ayesOf(votes).length >= 3 * holders.length &&
          ayesOf(votes).length === votes.length &&
          isConclusive(votes, holders);
    const ask = (peer: PeerId): Promise<Vote | undefined> =>
      this.#deliver(peer, entry, isNews, (parcel) => exchange.ask(peer, ACCEPT, { ...proposal, parcel }));
    if (!isEnough(await poll(holders, ask, isEnough))) return false;
    if (!next && (isNews || !lead.isChosen))
      for (const peer of holders) exchange.tell(peer, COMMIT, { key, id: entry.id });
    Object.assign(lead, { entry, next, isChosen: true });
    return true;
  }

  /** Begins the epoch that has been chosen to come next. Resolves to the lead in it, if that fell to this peer. */
  async handOver({ key, place, holders: former, entry, next }: Lead): Promise<Lead | undefined> {
    const { exchange } = this.#parts;
    const { epoch, holders } = next!;
    const install = { key, epoch, holders, ballot: FOUNDING_BALLOT, isCommitted: true };
    const ask = (peer: PeerId): Promise<Vote | undefined> =>
      this.#deliver(peer, entry!, !former.includes(peer), (parcel) =>
        exchange.ask(peer, INSTALL, { ...install, parcel }),
      );
    const isLed = (votes: Vote[]): boolean => ayesOf(votes).length >= majorityOf(holders);
    const votes = await poll(holders, ask, isLed);
    if (votes.filter(({ verdict }) => verdict !== 'no').length < majorityOf(holders)) return undefined;
    for (const peer of former)
      if (!holders.includes(peer) && exchange.isLinked(peer)) exchange.tell(peer, RELEASE, { key, epoch });
    if (!isLed(votes)) return undefined;
    return { key, place, epoch, holders, ballot: FOUNDING_BALLOT, step: 0, entry, next: undefined, isChosen: true };
  }

  async #deliver(
    peer: PeerId,
    entry: Signed,
    isNews: boolean,
    send: (parcel: Parcel) => Promise<Vote | undefined>,
  ): Promise<Vote | undefined> {
    const first = await send({ id: entry.id, entry: isNews ? entry : undefined });
    const vote = first?.verdict === 'lacks' ? await send({ id: entry.id, entry }) : first;
    if (vote?.verdict === 'no') this.#dissent(entry.key, peer);
    return vote;
  }
}
