// The service that runs queues on the hub, and tells peers roughly where they are.
import { checkOption } from '../base/check.js';
import type { PlaymeshError } from '../base/errors.js';
import { type Random, randomOf } from '../base/random.js';
import { Recent } from '../base/recent.js';
import type { Location } from '../latency/location.js';
import type { PeerId } from '../wire/certificate.js';
import { decode, encode } from '../wire/codec.js';
import type { Caller, HubService, HubServices, ServiceHost } from '../wire/hub-service.js';
import { Desk } from './desk.js';
import {
  type FromDesk,
  FromHubQueues,
  MAX_SEARCHES_PER_PEER,
  type Rules,
  SERVICE,
  type Ticket,
  ToHubQueues,
} from './protocol.js';
import { type Rulebook, rulebookOf } from './queue.js';
import type { Queue } from './types.js';

const MAX_QUEUES = 4096;

/** What the hub knows of a player. */
export interface Repute {
  /** On the ladder that was asked about. */
  readonly rating: number | undefined;
  readonly isTrusted: boolean;
  /** Players that it has blocked. */
  readonly avoid: readonly string[];
}

/** A peer's latest search in one queue. */
interface Seeking {
  readonly id: number;
  readonly ladder: string | undefined;
  /** Undefined while it is being looked up. */
  repute: Repute | undefined;
}

export interface HubQueueOptions {
  /** Resolves to undefined if it cannot be told now. */
  readonly reputeOf?: (player: string, ladder: string | undefined) => Promise<Repute | undefined>;
  /** The only queues that may run. Without it, clients define them. */
  readonly listed?: ReadonlyMap<string, Rulebook> | undefined;
  readonly locate?: ((address: string) => Location | undefined) | undefined;
}

export function matchmakingService(options: HubQueueOptions = {}): HubServices {
  return { [SERVICE]: (host) => new HubQueues(host, options) };
}

/** Checks an operator's list. */
export function listQueues(queues: readonly Queue[], report: (error: PlaymeshError) => void): Map<string, Rulebook> {
  const given: unknown = queues;
  checkOption.that(Array.isArray(given), 'queues', 'an array of queues', queues);
  const listed = new Map(queues.map((queue) => rulebookOf(queue, report)).map((rules) => [rules.name, rules]));
  checkOption.that(listed.size === queues.length, 'queues', 'an array in which no name comes twice', queues);
  return listed;
}

class HubQueues implements HubService {
  readonly #host: ServiceHost;
  readonly #options: HubQueueOptions;
  readonly #random: Random;
  readonly #desks = new Map<string, Desk>();
  /** Where each peer has had a ticket lately. */
  readonly #desksOf = new Map<PeerId, Desk[]>();
  readonly #seeking = new Map<PeerId, Recent<string, Seeking>>();

  constructor(host: ServiceHost, options: HubQueueOptions) {
    this.#host = host;
    this.#options = options;
    this.#random = randomOf(host.env);
  }

  receive(from: Caller, body: Uint8Array): void {
    const message = decode(ToHubQueues, body);
    if (message === undefined) this.#host.drops.count('malformed');
    else if (message.type === 'cancel') this.#cancel(from.peer, message);
    else if (message.type === 'submit') this.#vet(from, message.rules, message.ticket);
    else {
      const location = from.address === undefined ? undefined : this.#options.locate?.(from.address);
      this.#host.send(from.peer, encode(FromHubQueues, { type: 'located', location }));
    }
  }

  disconnected(peer: PeerId): void {
    for (const desk of this.#desksOf.get(peer) ?? []) desk.cancel(peer);
    this.#desksOf.delete(peer);
    this.#seeking.delete(peer);
  }

  close(): void {
    for (const desk of this.#desks.values()) desk.close();
  }

  #cancel(peer: PeerId, { queue, id }: { queue: string; id: number }): void {
    if (this.#seeking.get(peer)?.get(queue)?.id === id) this.#seeking.get(peer)!.delete(queue);
    for (const desk of this.#desksOf.get(peer) ?? []) if (desk.rules.name === queue) desk.cancel(peer, id);
  }

  /** A player is looked up once for each search. */
  #vet(from: Caller, rules: Rules, ticket: Ticket): void {
    const { reputeOf } = this.#options;
    if (!reputeOf) return this.#tell(from.peer, this.#submit(from, rules, ticket, true));
    const searches = this.#seeking.get(from.peer) ?? new Recent<string, Seeking>(2 * MAX_SEARCHES_PER_PEER);
    const known = searches.get(rules.name);
    this.#seeking.set(from.peer, searches);
    if (known?.id !== ticket.id || known.ladder !== rules.ladder) {
      const seeking: Seeking = { id: ticket.id, ladder: rules.ladder, repute: undefined };
      searches.set(rules.name, seeking);
      void reputeOf(from.player, rules.ladder).then((repute) => {
        if (this.#seeking.get(from.peer)?.get(rules.name) !== seeking) return;
        seeking.repute = repute;
        if (repute) this.#vet(from, rules, ticket);
        else searches.delete(rules.name);
      });
    } else if (known.repute) {
      const { rating = ticket.rating, isTrusted, avoid } = known.repute;
      if (rating !== ticket.rating) this.#tell(from.peer, { type: 'rated', queue: rules.name, id: ticket.id, rating });
      this.#tell(
        from.peer,
        this.#submit(from, rules, { ...ticket, rating, avoid: [...ticket.avoid, ...avoid] }, isTrusted),
      );
    }
  }

  #submit(from: Caller, rules: Rules, ticket: Ticket, isTrusted: boolean): FromDesk {
    const { listed } = this.#options;
    const about = { queue: rules.name, id: ticket.id };
    const rulebook = listed ? listed.get(rules.name) : rules;
    if (!rulebook) return { type: 'unlisted', ...about };
    const held = (this.#desksOf.get(from.peer) ?? []).filter((desk) => desk.holds(from.peer));
    const hasRoom = held.length < MAX_SEARCHES_PER_PEER;
    const desk = this.#deskFor(rulebook, hasRoom, isTrusted);
    if (!desk) return { type: 'busy', ...about };
    this.#desksOf.set(from.peer, held.includes(desk) ? held : [...held, desk]);
    return desk.submit(from, rules, ticket, hasRoom);
  }

  /** A definition lasts as long as somebody waits under it. Players of bad repute have a desk to themselves. */
  #deskFor(rules: Rulebook, mayOpen: boolean, isTrusted: boolean): Desk | undefined {
    const key = `${String(isTrusted)} ${rules.name}`;
    const known = this.#desks.get(key);
    if (known?.size || !mayOpen) return known;
    known?.close();
    if (this.#desks.size >= MAX_QUEUES)
      for (const [name, desk] of this.#desks) if (desk.size === 0) this.#desks.delete(name);
    if (this.#desks.size >= MAX_QUEUES) return undefined;
    const desk = new Desk(this.#host.env, this.#random, rules, (to, news) => this.#tell(to, news));
    this.#desks.set(key, desk);
    return desk;
  }

  #tell(to: PeerId, news: FromDesk): void {
    this.#host.send(to, encode(FromHubQueues, { type: 'desk', news }));
  }
}
