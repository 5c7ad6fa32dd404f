// The root of a key carries out its safe operations, one at a time. While it stays the leader, each takes one round.
import { Recent } from '../../base/recent.js';
import { placeOfKey } from '../../overlay/ring.js';
import type { PeerId } from '../../peer/types.js';
import { isForgotten, isNextAfter, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import { Turns } from '../turns.js';
import { type Campaign, Election, type Lead } from './election.js';
import type { Holder } from './holder.js';
import { Proposer } from './proposer.js';
import { type Council, OFFER, type Outcome, READ, type Refusal, WRITE, type Write } from './protocol.js';
import type { Quotas } from './quotas.js';
import type { Vicinity } from './vicinity.js';

const MAX_LEADS = 65_536;
const MAX_WAITING_PER_KEY = 256;
const MAX_ATTEMPTS = 3;
/** Two peers that both take themselves for the root must not outbid each other for ever. */
const BACKOFF_MS = 200;
/** How many holders may be other than the best, before a key is moved for that reason alone. */
const TOLERATED_DRIFT = 2;

/** Does one operation under a lead. Undefined if the lead turned out to be lost. */
type Operation = (lead: Lead) => Promise<Outcome | undefined>;

const refuse = (refusal: Refusal): Outcome => ({ refusal, parcel: undefined });

/** The asker needs no copy of its `own` entry. */
function outcomeOf({ entry }: Lead, own?: Signed): Outcome {
  return { refusal: undefined, parcel: entry && { id: entry.id, entry: entry.id === own?.id ? undefined : entry } };
}

export class Coordinator {
  /** Hears of a holder that disagrees, for repair to look into. */
  dissent: (key: string, peer: PeerId) => void = () => undefined;
  readonly #parts: Parts;
  readonly #vicinity: Vicinity;
  readonly #quotas: Quotas;
  readonly #election: Election;
  readonly #proposer: Proposer;
  readonly #leads = new Recent<string, Lead>(MAX_LEADS);
  readonly #turns = new Turns();
  /** Reads that have not begun, which later ones can share. */
  readonly #reads = new Map<string, Promise<Outcome | undefined>>();

  constructor(parts: Parts, vicinity: Vicinity, holder: Holder, quotas: Quotas) {
    this.#parts = parts;
    this.#vicinity = vicinity;
    this.#quotas = quotas;
    this.#election = new Election(parts, vicinity, holder);
    this.#proposer = new Proposer(parts, (key, peer) => this.dissent(key, peer));
    parts.router.serve(READ, ({ key }) => this.#read(key));
    parts.router.serve(WRITE, (write) => this.#write(write));
    parts.router.serve(OFFER, ({ entry }) => this.#offer(entry));
  }

  isWellPlaced(council: Council & Pick<Lead, 'key' | 'place'>): boolean {
    const { holders } = council;
    const best = this.#vicinity.holdersFor(council, holders);
    const missing = best.filter((peer) => !holders.includes(peer));
    const isNeeded = (peer: PeerId): boolean => peer === this.#parts.peer.id || this.#vicinity.keepers.includes(peer);
    if (best.length === 0) return true;
    if (holders.length !== best.length || missing.length > Math.min(TOLERATED_DRIFT, best.length / 4)) return false;
    return !missing.some(isNeeded) && holders.every((peer) => this.#vicinity.isFit(peer));
  }

  /** Moves the key to the peers who should hold it. Resolves to its epoch then; undefined if that failed. */
  async repair(key: string, campaign: Campaign): Promise<number | undefined> {
    let epoch: number | undefined;
    await this.#run(key, campaign, async (lead) => {
      const isMoving = lead.entry && !this.isWellPlaced(lead);
      if (lead.entry && (isMoving || !lead.isChosen)) {
        const next = isMoving ? this.#election.successorOf(lead) : undefined;
        if (!(await this.#proposer.propose(lead, lead.entry, next))) return undefined;
      }
      epoch = (lead.next ?? lead).epoch;
      return outcomeOf(lead);
    });
    await this.#turns.finished(key);
    return epoch;
  }

  forget(key: string): void {
    this.#leads.delete(key);
  }

  #read(key: string): Promise<Outcome | undefined> {
    const waiting = this.#reads.get(key);
    if (waiting) return waiting;
    const begin = (): unknown => this.#reads.get(key) === read && this.#reads.delete(key);
    const read: Promise<Outcome | undefined> = this.#run(key, { begin }, (lead) => this.#confirm(lead)).finally(begin);
    this.#reads.set(key, read);
    return read;
  }

  async #confirm(lead: Lead, own?: Signed): Promise<Outcome | undefined> {
    if (!lead.entry) return this.#vicinity.canVouchForAbsence ? outcomeOf(lead) : refuse('unknown');
    return (await this.#proposer.propose(lead, lead.entry, undefined)) ? outcomeOf(lead, own) : undefined;
  }

  async #write(write: Write): Promise<Outcome | undefined> {
    const { notary } = this.#parts;
    const { entry, isBlind } = write;
    if (!(await notary.isAuthentic(entry, entry.key))) return refuse('forbidden');
    const allowance = await this.#quotas.allowanceOf(write);
    if (allowance === undefined) return refuse('forbidden');
    let hasProposed = false;
    return this.#run(entry.key, { isBlind, mayBeNew: entry.version === 1 }, async (lead) => {
      if (!lead.isChosen && !(await this.#confirm(lead))) return undefined;
      // That another entry has taken this one's place stays true, whoever leads by now.
      if ((lead.entry?.version ?? 0) >= entry.version) return outcomeOf(lead, entry);
      if (!isNextAfter(entry, lead.entry)) return lead.entry || !isBlind ? this.#confirm(lead) : outcomeOf(lead);
      const refusal = notary.objection(entry, lead.entry) ?? this.#lackOfRoom(lead, entry, allowance);
      // A proposal that has gone out may yet be chosen, so after that no refusal is certain.
      if (refusal) return hasProposed ? undefined : refuse(refusal);
      hasProposed = true;
      return this.#replace(lead, entry);
    });
  }

  async #offer(entry: Signed): Promise<Outcome | undefined> {
    const { notary, settings } = this.#parts;
    if (isForgotten(entry, notary.dateMs) || !(await notary.isAuthentic(entry, entry.key))) return refuse('forbidden');
    return this.#run(entry.key, {}, async (lead) => {
      if (lead.entry) return this.#confirm(lead, entry);
      if (!this.#vicinity.canVouchForAbsence) return refuse('unknown');
      // Its history cannot be checked, so the game's rule must allow it as a first write.
      const refusal = notary.objection(entry, undefined) ?? this.#lackOfRoom(lead, entry, settings.quota);
      return refusal ? refuse(refusal) : this.#replace(lead, entry);
    });
  }

  #lackOfRoom(lead: Lead, entry: Signed, allowance: number): Refusal | undefined {
    if (lead.holders.length === 0) return 'full';
    return this.#quotas.admits(entry, lead.entry, allowance) ? undefined : 'over-quota';
  }

  /** A key is born in epoch 0, which ends at once, since its holders are only whoever was near. */
  async #replace(lead: Lead, entry: Signed): Promise<Outcome | undefined> {
    const next = lead.epoch === 0 ? this.#election.successorOf(lead) : undefined;
    return (await this.#proposer.propose(lead, entry, next)) ? outcomeOf(lead, entry) : undefined;
  }

  async #run(
    key: string,
    options: Campaign & { mayBeNew?: boolean; begin?(): void },
    operation: Operation,
  ): Promise<Outcome | undefined> {
    const { exchange, overlay, vault } = this.#parts;
    if (!overlay.isJoined || this.#vicinity.isLeaving || this.#turns.lengthOf(key) >= MAX_WAITING_PER_KEY)
      return undefined;
    return new Promise((answer, fail) => {
      const task = async (): Promise<void> => {
        options.begin?.();
        const known = options.witnesses ? undefined : this.#leads.get(key);
        const subject = known ?? { key, place: placeOfKey(key) };
        const seemsNew = options.mayBeNew && overlay.isSteady && !vault.records.has(key);
        const guess = seemsNew ? this.#election.unborn(subject) : undefined;
        this.#leads.delete(key);
        for (let attempt = 0; attempt < MAX_ATTEMPTS && !exchange.closed; attempt++) {
          if (attempt > 1) await exchange.sleep(BACKOFF_MS * (1 + overlay.random.next()));
          // If the guess is wrong, the holders say so and nothing is lost.
          const found = (attempt === 0 ? (known ?? guess) : undefined) ?? (await this.#election.run(subject, options));
          if (found === 'unknown') return answer(refuse('unknown'));
          const lead = found?.next ? await this.#finishEpoch(found) : found;
          const outcome = lead && (await operation(lead));
          if (!lead || !outcome) continue;
          answer(outcome);
          const kept = lead.next ? await this.#proposer.handOver(lead) : lead;
          if (kept?.entry) this.#leads.set(key, kept);
          return;
        }
        answer(undefined);
      };
      this.#turns.take(key, task).catch(fail);
    });
  }

  async #finishEpoch(lead: Lead): Promise<Lead | undefined> {
    const isChosen = lead.isChosen || (await this.#proposer.propose(lead, lead.entry!, lead.next));
    return isChosen ? this.#proposer.handOver(lead) : undefined;
  }
}
