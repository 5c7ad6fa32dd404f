// All of one peer's matchmaking. It begins with the first search and lasts until the peer closes.
import type { Cancel } from '../base/env.js';
import { PlaymeshError, show } from '../base/errors.js';
import { Recent } from '../base/recent.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../wire/certificate.js';
import type { ValueOf } from '../wire/codec.js';
import { askLocation, hubCourier, watchDesks } from './hub-line.js';
import { isFinal, keyOf, Pact, type Stance, VOTE } from './pact.js';
import { Post } from './post.js';
import { type FromDesk, MAX_SEARCHES_PER_PEER, type Proposal } from './protocol.js';
import type { Rulebook } from './queue.js';
import { Rings } from './ring/rings.js';
import { MEASURE_PATIENCE_MS, Search, type Wish } from './search.js';
import type { FindMatchOptions } from './types.js';

const SWEEP_EVERY_MS = 1000;
/** Beside the time to measure and to confirm, what the votes may take to get round. */
const VOTING_MS = 4000;
const MAX_VERDICTS = 256;

export class Agent {
  /** Undefined until this peer has searched in a queue that runs on peers. */
  rings: Rings | undefined;
  readonly #post: Post;
  /** By the queue's name. */
  readonly #searches = new Map<string, Search>();
  /** By key: the pacts that are being decided, and how the latest ended, since a vote is never changed. */
  readonly #pacts = new Map<string, Pact>();
  readonly #verdicts = new Recent<string, Stance>(MAX_VERDICTS);
  #located: Promise<void> | undefined;
  #cancelSweep: Cancel | undefined;

  constructor(peer: PeerCore) {
    this.#post = new Post(peer);
    this.#post.hear(VOTE, (vote, from) => this.#hearVote(vote, from));
    this.#sweep();
    const stopWatching = watchDesks(peer, (news) => this.#hearDesk(news, undefined));
    peer.beforeClose(() => {
      const error = new PlaymeshError('closed', 'The peer was closed before a match was found.');
      for (const search of this.#searches.values()) search.fail(error);
      this.rings?.close();
      this.#cancelSweep?.();
      this.#post.close();
      stopWatching();
    });
  }

  search(rules: Rulebook, isOnHub: boolean, wish: Wish, options: FindMatchOptions): Search {
    for (const [name, { isOver }] of this.#searches) if (isOver) this.#searches.delete(name);
    if (this.#searches.has(rules.name)) {
      throw new PlaymeshError(
        'already-searching',
        `This peer is searching in ${show(rules.name)}. Abort that search first.`,
      );
    }
    if (this.#searches.size >= MAX_SEARCHES_PER_PEER) {
      throw new PlaymeshError(
        'too-many-searches',
        `A peer has at most ${MAX_SEARCHES_PER_PEER} searches at once; abort one.`,
      );
    }
    const search = new Search(this.#post, rules, wish, options);
    this.#searches.set(rules.name, search);
    void this.#locate(options).then(() => {
      if (search.isOver) return;
      if (isOnHub) search.courier = hubCourier(this.#post.peer, search);
      else {
        this.rings ??= new Rings(this.#post, (news, from) => this.#hearDesk(news, from));
        search.courier = this.rings.courierFor(search, options.serves ?? true);
      }
      search.submit();
    });
    return search;
  }

  #locate({ location }: FindMatchOptions): Promise<void> {
    const { peer, surveyor } = this.#post;
    if (location) {
      surveyor.locator.startFrom(location);
      this.#located = Promise.resolve();
    }
    // Who hides its address would not want its region told.
    if (peer.options.relayOnly) this.#located ??= Promise.resolve();
    return (this.#located ??= askLocation(peer).then((found) => found && surveyor.locator.startFrom(found)));
  }

  /** `from` is undefined for the hub. */
  #hearDesk(news: FromDesk, from: PeerId | undefined): void {
    const search = this.#searches.get(news.queue);
    if (search?.id !== news.id || search.isOver) return;
    if (news.type === 'propose') this.#weigh(news.proposal, from);
    else if (search.courier?.desk === from) search.hear(news);
  }

  #hearVote({ key, stance, proposal }: ValueOf<typeof VOTE.request>, from: PeerId): void {
    const isNew = !this.#pacts.has(key) && !this.#verdicts.has(key);
    if (isNew && (!proposal || keyOf(proposal) !== key)) return;
    if (isNew && proposal && !isFinal(stance)) this.#weigh(proposal, from);
    else if (isNew && proposal && this.#searchIn(proposal)) this.#verdicts.set(key, 'off');
    const pact = this.#pacts.get(key);
    if (pact) pact.hear(from, stance);
    else if (!isFinal(stance))
      this.#post.tell(from, VOTE, { key, stance: this.#verdicts.get(key) ?? 'no', proposal: undefined });
  }

  #weigh(proposal: Proposal, via: PeerId | undefined): void {
    const key = keyOf(proposal);
    const search = this.#searchIn(proposal);
    if (!search || this.#pacts.has(key)) return;
    if (this.#verdicts.has(key)) return search.resume();
    if (search.pact) return void this.#verdicts.set(key, 'off');
    const patienceMs = search.rules.confirmMs + MEASURE_PATIENCE_MS + VOTING_MS;
    const pact = new Pact(this.#post, proposal, search.courier?.desk ?? via, patienceMs, () => {
      this.#pacts.delete(key);
      this.#verdicts.set(key, pact.stance);
      search.decided(pact);
    });
    this.#pacts.set(key, pact);
    void search.consider(pact);
  }

  /** The running search whose ticket is in this proposal. */
  #searchIn({ queue, cards }: Proposal): Search | undefined {
    const search = this.#searches.get(queue);
    const isIn = cards.some(({ peer, id }) => peer === this.#post.peer.id && id === search?.id);
    return isIn && !search?.isOver ? search : undefined;
  }

  #sweep(): void {
    this.#post.sweep();
    this.#cancelSweep = this.#post.env.after(SWEEP_EVERY_MS, () => this.#sweep());
  }
}
