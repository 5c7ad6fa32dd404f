// A holder of overlay copies: an acceptor in Paxos for each key. It answers only once its disk has what it says.
import { Listeners } from '../../base/emitter.js';
import { Recent } from '../../base/recent.js';
import { placeOfKey } from '../../overlay/ring.js';
import type { PeerId } from '../../peer/types.js';
import type { ValueOf } from '../../wire/codec.js';
import { covers, isNextAfter, outranks, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import type { KeyRecord } from '../vault.js';
import { hasMoreWitnesses, hear, needsWitnesses, poll } from './census.js';
import { ACCEPT, COMMIT, INSTALL, type Parcel, PREPARE, RELEASE, ROUND, type Vote } from './protocol.js';
import type { Vicinity } from './vicinity.js';

/** What a record without an entry is taken to weigh, so that promises alone cannot fill the memory. */
const PROMISE_BYTES = 256;
const MAX_FORKS_REMEMBERED = 1024;

type Verdict = Vote['verdict'];

export class Holder {
  readonly events: Listeners<{ committed: Signed }>;
  /** The keys that a leaving peer has handed over. It keeps them on its disk, in case the world empties. */
  readonly handedOver = new Set<string>();
  readonly #parts: Parts;
  readonly #vicinity: Vicinity;
  readonly #forks = new Recent<string, true>(MAX_FORKS_REMEMBERED);

  constructor(parts: Parts, vicinity: Vicinity) {
    const { exchange, reporter } = parts;
    this.#parts = parts;
    this.#vicinity = vicinity;
    this.events = new Listeners((error) => reporter.report(error));
    if (parts.settings.light) return;
    exchange.serve(PREPARE, (request) => this.#prepare(request));
    exchange.serve(ACCEPT, (request, from) => this.#vote(request, from, (entry) => this.#accept(request, entry)));
    exchange.serve(INSTALL, (request, from) => this.#vote(request, from, (entry) => this.#install(request, entry)));
    exchange.hear(COMMIT, ({ key, id }) => this.#commit(key, id));
    exchange.hear(RELEASE, ({ key, epoch }) => this.release(key, epoch));
  }

  /** Only if this peer too sees others nearer, so that nobody can talk all holders out of their copies. */
  release(key: string, epoch: number): void {
    const { vault, peer, settings } = this.#parts;
    const record = vault.records.get(key);
    if (!record || record.epoch >= epoch) return;
    if (this.#vicinity.isLeaving) return void this.handedOver.add(key);
    const canJudge = this.#vicinity.seesAllNearer(record.place);
    const isWanted = settings.keeper || (canJudge && this.#vicinity.holdersFor(record).includes(peer.id));
    if (!isWanted) vault.setRecord(key, undefined);
  }

  reportFork(kept: Signed, lost: Signed): void {
    const { notary, reporter } = this.#parts;
    if (covers(kept, lost) || this.#forks.has(lost.id)) return;
    this.#forks.set(lost.id, true);
    reporter.emit('fork', { key: kept.key, kept: notary.present(kept), lost: notary.present(lost) });
  }

  async #prepare({
    key,
    epoch,
    ballot,
    have,
  }: ValueOf<typeof PREPARE.request>): Promise<ValueOf<typeof PREPARE.reply>> {
    const { vault, overlay } = this.#parts;
    const before = this.#recordOf(key);
    const isHigher = ballot > before.promised && this.#canBeOutbid(ballot);
    const isGranted = before.epoch === epoch && isHigher && (epoch > 0 || this.#hasRoom(PROMISE_BYTES));
    if (isGranted) vault.setRecord(key, { ...before, promised: ballot });
    const register = vault.records.get(key);
    const entry = register?.entry;
    const parcel = entry && { id: entry.id, entry: entry.id === have ? undefined : entry };
    return { isGranted: isGranted && (await vault.saved()), isSeasoned: overlay.isSeasoned, register, parcel };
  }

  async #vote(
    { key, parcel }: { key: string; parcel: Parcel },
    from: PeerId,
    take: (entry: Signed) => Verdict,
  ): Promise<Vote> {
    const { vault, overlay } = this.#parts;
    let judged;
    let verdict: Signed | Verdict;
    // Judging takes time, and holds only against the entry that was there when it began.
    do {
      judged = vault.records.get(key)?.entry;
      verdict = judged?.id === parcel.id ? judged : await this.#judge(key, parcel.entry, from);
    } while (judged !== vault.records.get(key)?.entry);
    if (typeof verdict !== 'string') verdict = take(verdict);
    const isKept = (verdict !== 'yes' && verdict !== 'again') || (await vault.saved());
    return { verdict: isKept ? verdict : 'no', isSeasoned: overlay.isSeasoned };
  }

  async #judge(key: string, entry: Signed | undefined, from: PeerId): Promise<Signed | Verdict> {
    const parts = this.#parts;
    const { notary } = parts;
    if (!entry) return 'lacks';
    const record = this.#recordOf(key);
    const held = record.epoch > 0 ? record.entry : undefined;
    if (!(await notary.isAuthentic(entry, key, from))) return 'no';
    if (!this.#hasRoom(entry.bytes.length - (record.entry?.bytes.length ?? 0))) return 'no';
    if (isNextAfter(entry, held)) return notary.objection(entry, held) ? 'no' : entry;
    if (!held) return entry;
    if (notary.isPostdated(entry)) return 'no';
    // A proposal that was never chosen gives way to the entry before it, or to another for the same place.
    const isUndone = !record.isCommitted && isNextAfter(held, entry);
    if (isUndone || !needsWitnesses(parts, entry, held))
      return isUndone || this.#mayReplace(record, entry) ? entry : 'no';
    const witnesses = await poll(this.#vicinity.holdersFor(record), (peer) => hear(parts, peer, key));
    const isRival = !record.isCommitted && entry.version === held.version && entry.owner === held.owner;
    return isRival || (!covers(held, entry) && hasMoreWitnesses(entry, held, witnesses)) ? entry : 'no';
  }

  /** An old version never returns, whatever ballot it comes under. */
  #mayReplace({ entry: held, isCommitted }: KeyRecord, entry: Signed): boolean {
    return isCommitted ? outranks(entry, held) : entry.version >= held!.version;
  }

  #accept({ key, epoch, ballot, step, next }: ValueOf<typeof ACCEPT.request>, entry: Signed): Verdict {
    const record = this.#recordOf(key);
    const isSame = entry === record.entry;
    if (record.epoch !== epoch || ballot < record.promised || !this.#canBeOutbid(ballot, next?.epoch)) return 'no';
    // Anyone may use ballot 0 on an unborn key, so there the first to come stands. Elsewhere this is a read, or late.
    if (record.entry && ballot === record.ballot && step <= record.step) {
      return ballot > 0 || (isSame && next?.epoch === record.next?.epoch) ? 'yes' : 'no';
    }
    this.#store(record, {
      ...record,
      promised: ballot,
      ballot,
      step,
      next,
      entry,
      isCommitted: isSame && record.isCommitted,
    });
    return 'yes';
  }

  #install({ key, epoch, holders, ballot, isCommitted }: ValueOf<typeof INSTALL.request>, entry: Signed): Verdict {
    const record = this.#recordOf(key);
    if (record.epoch >= epoch) return record.epoch === epoch ? 'again' : 'no';
    if (!this.#canBeOutbid(ballot, epoch)) return 'no';
    const { neighbours } = this.#parts.overlay;
    // Thousands of records name the same few peers, and need not each have their own strings.
    const council = { epoch, holders: holders.map((id) => neighbours.get(id)?.id ?? id), next: undefined };
    this.#store(record, { ...record, ...council, promised: ballot, ballot: 0, step: 0, entry, isCommitted });
    return 'yes';
  }

  #commit(key: string, id: string): void {
    const record = this.#parts.vault.records.get(key);
    if (record?.entry?.id === id && !record.isCommitted) this.#store(record, { ...record, isCommitted: true });
  }

  #store(before: KeyRecord, after: KeyRecord): void {
    this.#parts.vault.setRecord(after.key, after);
    if (before.isCommitted && before.entry && before.entry !== after.entry) this.reportFork(after.entry!, before.entry);
    if (after.isCommitted) this.events.emit('committed', after.entry!);
  }

  #recordOf(key: string): KeyRecord {
    const unborn = { epoch: 0, holders: [], promised: 0, ballot: 0, step: 0, next: undefined, isCommitted: false };
    return this.#parts.vault.records.get(key) ?? { key, place: placeOfKey(key), ...unborn, entry: undefined };
  }

  /** The highest number would end a key for good. So there is a ceiling, which rises by a round each second. */
  #canBeOutbid(ballot: number, epoch = 0): boolean {
    return Math.max(ballot, epoch) / ROUND <= this.#parts.notary.dateMs / 1000;
  }

  #hasRoom(bytes: number): boolean {
    const { vault, settings } = this.#parts;
    return bytes <= 0 || Math.max(vault.bytes, vault.records.size * PROMISE_BYTES) + bytes <= settings.capacity;
  }
}
