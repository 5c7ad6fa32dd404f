// How a root comes to lead a key: it finds the key's latest council, and wins a majority of it for a new ballot.
import { LOCATE, OBITUARY } from '../../overlay/protocol.js';
import { placeOfPeer } from '../../overlay/ring.js';
import type { PeerId } from '../../peer/types.js';
import { covers, outranks, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import type { Subject } from '../placement.js';
import { hasMoreWitnesses, hear, isConclusive, majorityOf, needsWitnesses, poll, type Testimony } from './census.js';
import type { Holder } from './holder.js';
import { type Council, INSTALL, type Register, ROUND } from './protocol.js';
import type { Vicinity } from './vicinity.js';

const MAX_REFERRALS = 3;
/** After a sleep, links may have to find a new way, and the hub a new socket. */
const RELINKING_MS = 8000;

/** The right to propose for a key, until a higher ballot takes it away. */
export interface Lead extends Council, Subject {
  readonly ballot: number;
  step: number;
  entry: Signed | undefined;
  next: Council | undefined;
  /** Whether `entry` and `next` are known to have been chosen. */
  isChosen: boolean;
}

export interface Campaign {
  /** Peers that have shown signs of another history. With any, all near the key are heard first. */
  readonly witnesses?: readonly PeerId[];
  /** Whether to go on from the copies in sight even if better ones may exist elsewhere. */
  readonly isBlind?: boolean;
}

type Holding = Testimony & { register: Register };

const isHolding = (testimony: Testimony): testimony is Holding => testimony.register !== undefined;

function latestAccepted(holdings: readonly Holding[]): Holding | undefined {
  // Only on an unborn key can equal stamps hold different entries. One that was chosen then has the most votes.
  const votes = ({ entry }: Holding): number => holdings.filter((other) => other.entry?.id === entry?.id).length;
  return holdings
    .filter(({ entry }) => entry)
    .sort(
      (a, b) => b.register.ballot - a.register.ballot || b.register.step - a.register.step || votes(b) - votes(a),
    )[0];
}

export class Election {
  readonly #parts: Parts;
  readonly #vicinity: Vicinity;
  readonly #holder: Holder;

  constructor(parts: Parts, vicinity: Vicinity, holder: Holder) {
    this.#parts = parts;
    this.#vicinity = vicinity;
    this.#holder = holder;
  }

  /** Undefined if another try may do better, and 'unknown' if none will until more holders are back. */
  async run(subject: Subject, { witnesses, isBlind = false }: Campaign): Promise<Lead | 'unknown' | undefined> {
    const { vault, overlay } = this.#parts;
    const own = vault.records.get(subject.key);
    const isPromising = own && own.epoch > 0 && !witnesses;
    const lead = isPromising ? await this.#prepare(subject, own, own.promised) : undefined;
    if (lead) return lead;
    // After a sleep or a shock the holders may be missing from the leaves, and the wrong peers be asked.
    const knowsNearest = overlay.isSteady;
    const nearest = this.#vicinity.holdersFor(subject, this.#vicinity.everyone);
    const census = await this.#census(subject.key, [this.#parts.peer.id, ...nearest, ...(witnesses ?? [])]);
    const holdings = census.filter(isHolding);
    const epoch = Math.max(0, ...holdings.map(({ register }) => register.epoch));
    const current = holdings.filter(({ register }) => register.epoch === epoch);
    const promised = Math.max(0, ...current.map(({ register }) => register.promised));
    if (epoch > 0) return this.#resume(subject, census, latestAccepted(current)!, promised, isBlind);
    const answers = census.filter(({ peer }) => nearest.includes(peer));
    if (!knowsNearest || !isConclusive(answers, nearest)) return undefined;
    return holdings.length === 0 ? this.unborn(subject) : this.#prepare(subject, this.unborn(subject), promised);
  }

  /** The lead that anyone has over a key that does not exist. */
  unborn({ key, place }: Subject): Lead {
    const holders = this.#vicinity.holdersFor({ key, place });
    return { key, place, epoch: 0, holders, ballot: 0, step: 0, entry: undefined, next: undefined, isChosen: true };
  }

  /** Who should hold the key from now on. */
  successorOf(lead: Council & Subject): Council {
    return { epoch: this.#after(lead.epoch), holders: this.#vicinity.holdersFor(lead, lead.holders) };
  }

  #after(number: number): number {
    return (Math.floor(number / ROUND) + 1) * ROUND + this.#parts.overlay.random.below(ROUND);
  }

  /** Hears these peers, and then any other holders that they name. */
  async #census(key: string, first: readonly PeerId[]): Promise<Testimony[]> {
    const census: Testimony[] = [];
    const asked = new Set<PeerId>();
    for (let round = 0, named = first; round < MAX_REFERRALS; round++) {
      const peers = [...new Set(named)].filter((peer) => !asked.has(peer));
      for (const peer of peers) asked.add(peer);
      census.push(...(await poll(peers, (peer) => hear(this.#parts, peer, key))));
      const [latest, ...earlier] = census.filter(isHolding).sort((a, b) => b.register.epoch - a.register.epoch);
      // A fork may go to the side with more holders, so all of both sides are heard.
      const rivals = earlier.filter(({ entry }) => entry && latest?.entry && !covers(latest.entry, entry));
      named = [latest?.register, latest?.register.next, ...rivals.map(({ register }) => register)].flatMap(
        (council) => council?.holders ?? [],
      );
    }
    return census;
  }

  async #resume(
    subject: Subject,
    census: Testimony[],
    latest: Holding,
    promised: number,
    isBlind: boolean,
  ): Promise<Lead | 'unknown' | undefined> {
    const { exchange, overlay } = this.#parts;
    const { epoch, holders, next, isCommitted } = latest.register;
    const entry = this.#settleForks(latest, census);
    if (entry !== latest.entry) return this.#refound(subject, latest.register, entry);
    const present = census.filter(({ peer }) => holders.includes(peer));
    const isSuccessorGone = next && !census.some(({ peer }) => next.holders.includes(peer));
    if (present.length >= majorityOf(holders) && !isSuccessorGone) {
      // A holder that missed the start of the epoch, or has lost its record, is told now.
      const behind = present.filter(({ register }) => register?.epoch !== epoch).map(({ peer }) => peer);
      const install = { key: subject.key, epoch, holders, ballot: 0, isCommitted, parcel: { id: entry.id, entry } };
      await poll(behind, (peer) => exchange.ask(peer, INSTALL, install));
      const lead = await this.#prepare(subject, latest.register, promised);
      const fit = present.filter(({ peer }) => this.#vicinity.isFit(peer) || !overlay.neighbours.get(peer));
      if (lead || fit.length >= majorityOf(holders)) return lead;
    }
    // The majority is lost. Going on without it saves the object, at the risk of a fork if it is only out of reach.
    const isAwaited = (peer: PeerId): boolean =>
      this.#vicinity.isFit(peer) && !!overlay.neighbours.get(peer) && !present.some((each) => each.peer === peer);
    if (!overlay.isSteady || holders.some(isAwaited)) return undefined;
    if (present.length < majorityOf(holders) && (await this.#mayLiveOn(holders, census))) return undefined;
    return this.#vicinity.isSure || isBlind ? this.#refound(subject, latest.register, entry) : 'unknown';
  }

  /** Whether it may be only this peer that has lost the majority: it has slept, or others still have them as leaves. */
  async #mayLiveOn(holders: readonly PeerId[], census: readonly Testimony[]): Promise<boolean> {
    const { exchange, router, peer } = this.#parts;
    if (peer.env.nowMs() - exchange.wokeAtMs < RELINKING_MS) return true;
    const heard = census.map((each) => each.peer);
    const others = heard.filter((id) => id !== peer.id);
    const leaves = await poll(others, (through) => router.route(placeOfPeer(through), LOCATE, {}, { through }));
    const seen = holders.filter((id) => !heard.includes(id) && leaves.some((ids) => ids.includes(id)));
    // They then check for themselves, rather than at their next heartbeat.
    for (const to of others) for (const id of seen) exchange.tell(to, OBITUARY, { peer: id });
    return holders.filter((id) => heard.includes(id) || seen.includes(id)).length >= majorityOf(holders);
  }

  /** The entry that should stand, of the latest council's and those that were committed in other councils. */
  #settleForks(latest: Holding, census: readonly Testimony[]): Signed {
    let kept = latest.entry!;
    for (const { entry, register } of census) {
      if (!entry || !register?.isCommitted || register.epoch === latest.register.epoch) continue;
      if (entry.owner === kept.owner && covers(kept, entry)) continue;
      const wins = needsWitnesses(this.#parts, entry, kept)
        ? hasMoreWitnesses(entry, kept, census)
        : outranks(entry, kept);
      this.#holder.reportFork(wins ? entry : kept, wins ? kept : entry);
      if (wins) kept = entry;
    }
    return kept;
  }

  #refound({ key, place }: Subject, { epoch, holders }: Council, entry: Signed): Lead {
    const council = { key, place, epoch, holders };
    return { ...council, ballot: 0, step: 0, entry, next: this.successorOf(council), isChosen: true };
  }

  async #prepare({ key, place }: Subject, { epoch, holders }: Council, promised: number): Promise<Lead | undefined> {
    const ballot = this.#after(promised);
    const grantedOf = (answers: Testimony[]): Holding[] =>
      answers.filter(isHolding).filter(({ isGranted }) => isGranted);
    const isEnough = (answers: Testimony[]): boolean => grantedOf(answers).length >= majorityOf(holders);
    const answers = await poll(holders, (peer) => hear(this.#parts, peer, key, { epoch, ballot }), isEnough);
    if (!isEnough(answers) || answers.some(({ register }) => register && register.epoch > epoch)) return undefined;
    const latest = latestAccepted(grantedOf(answers));
    return {
      key,
      place,
      epoch,
      holders,
      ballot,
      step: 0,
      entry: latest?.entry,
      next: latest?.register.next,
      isChosen: !latest,
    };
  }
}
