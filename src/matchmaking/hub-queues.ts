// The service that runs queues on the hub, and tells peers roughly where they are.
import { checkOption } from '../base/check.js';
import type { PlaymeshError } from '../base/errors.js';
import { type Random, randomOf } from '../base/random.js';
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

export interface HubQueueOptions {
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

  constructor(host: ServiceHost, options: HubQueueOptions) {
    this.#host = host;
    this.#options = options;
    this.#random = randomOf(host.env);
  }

  receive(from: Caller, body: Uint8Array): void {
    const message = decode(ToHubQueues, body);
    if (message === undefined) this.#host.drops.count('malformed');
    else if (message.type === 'cancel') this.#desks.get(message.queue)?.cancel(from.peer, message.id);
    else if (message.type === 'submit') this.#tell(from.peer, this.#submit(from, message.rules, message.ticket));
    else {
      const location = from.address === undefined ? undefined : this.#options.locate?.(from.address);
      this.#host.send(from.peer, encode(FromHubQueues, { type: 'located', location }));
    }
  }

  disconnected(peer: PeerId): void {
    for (const desk of this.#desksOf.get(peer) ?? []) desk.cancel(peer);
    this.#desksOf.delete(peer);
  }

  close(): void {
    for (const desk of this.#desks.values()) desk.close();
  }

  #submit(from: Caller, rules: Rules, ticket: Ticket): FromDesk {
    const { listed } = this.#options;
    const about = { queue: rules.name, id: ticket.id };
    const rulebook = listed ? listed.get(rules.name) : rules;
    if (!rulebook) return { type: 'unlisted', ...about };
    const held = (this.#desksOf.get(from.peer) ?? []).filter((desk) => desk.holds(from.peer));
    const hasRoom = held.length < MAX_SEARCHES_PER_PEER;
    const desk = this.#deskFor(rulebook, hasRoom);
    if (!desk) return { type: 'busy', ...about };
    this.#desksOf.set(from.peer, held.includes(desk) ? held : [...held, desk]);
    return desk.submit(from, rules, ticket, hasRoom);
  }

  /** A definition lasts as long as somebody waits under it. */
  #deskFor(rules: Rulebook, mayOpen: boolean): Desk | undefined {
    const known = this.#desks.get(rules.name);
    if (known?.size || !mayOpen) return known;
    known?.close();
    if (this.#desks.size >= MAX_QUEUES)
      for (const [name, desk] of this.#desks) if (desk.size === 0) this.#desks.delete(name);
    if (this.#desks.size >= MAX_QUEUES) return undefined;
    const desk = new Desk(this.#host.env, this.#random, rules, (to, news) => this.#tell(to, news));
    this.#desks.set(rules.name, desk);
    return desk;
  }

  #tell(to: PeerId, news: FromDesk): void {
    this.#host.send(to, encode(FromHubQueues, { type: 'desk', news }));
  }
}
