// The hub's tracker. It tells each peer which piece to fetch from whom, and hands a piece out itself only once.
import { type Random, randomOf } from '../../base/random.js';
import type { PeerId } from '../../wire/certificate.js';
import { decode, encode } from '../../wire/codec.js';
import type { Message } from '../../wire/hub-protocol.js';
import type { Caller, HubService, HubServices, ServiceHost } from '../../wire/hub-service.js';
import { FromTracker, MAX_SWARMS_PER_PEER, type Task, ToTracker, TRACKER_SERVICE } from './protocol.js';

/** A larger swarm is sampled, so that an answer costs the same at any size. */
const MAX_CONSIDERED = 64;
const MAX_UPLOADS = 4;
const MAX_FROM_HUB = 2;
/** Dials are dear, so a peer with this many sources gets a new one only when they have nothing for it. */
const USUAL_SOURCES = 6;
/** A peer that has been silent for this long no longer holds up a piece or a source. */
const TASK_LIFETIME_MS = 20_000;

interface Member {
  readonly id: PeerId;
  held: Uint8Array;
  underway: readonly Task[];
  heardAtMs: number;
  readonly sources: Set<PeerId>;
}

type Swarm = Map<PeerId, Member>;

export const trackerService: HubServices = { [TRACKER_SERVICE]: (host) => new Tracker(host) };

class Tracker implements HubService {
  readonly #host: ServiceHost;
  readonly #random: Random;
  readonly #swarms = new Map<string, Swarm>();
  readonly #modsOf = new Map<PeerId, Set<string>>();

  constructor(host: ServiceHost) {
    this.#host = host;
    this.#random = randomOf(host.env);
  }

  receive({ peer }: Caller, body: Uint8Array): void {
    const message = decode(ToTracker, body);
    if (!message) return this.#host.drops.count('malformed');
    if (message.type === 'quit') return this.disconnected(peer);
    const { mod } = message;
    const mods = this.#modsOf.get(peer) ?? new Set();
    if (!mods.has(mod) && mods.size >= MAX_SWARMS_PER_PEER) return this.#host.drops.count('overLimit');
    this.#modsOf.set(peer, mods.add(mod));
    const swarm = this.#swarms.get(mod) ?? new Map<PeerId, Member>();
    const sources = swarm.get(peer)?.sources ?? new Set<PeerId>();
    const member = {
      id: peer,
      held: Uint8Array.from(message.held),
      underway: message.underway,
      heardAtMs: this.#host.env.nowMs(),
      sources,
    };
    this.#swarms.set(mod, swarm.set(peer, member));
    if (message.wanted === 0) return;
    const tasks = this.#assign(swarm, member, message);
    this.#host.send(peer, encode(FromTracker, { mod, tasks }));
  }

  disconnected(peer: PeerId): void {
    for (const mod of this.#modsOf.get(peer) ?? []) {
      const swarm = this.#swarms.get(mod)!;
      if (swarm.delete(peer) && swarm.size === 0) this.#swarms.delete(mod);
    }
    this.#modsOf.delete(peer);
  }

  close(): void {
    this.#swarms.clear();
    this.#modsOf.clear();
  }

  #assign(swarm: Swarm, asker: Member, { wanted, shunned }: Message<ToTracker, 'have'>): Task[] {
    const others = this.#sample(swarm, asker).filter(({ id }) => !shunned.includes(id));
    const busy = [asker, ...others].filter(({ heardAtMs }) => asker.heardAtMs - heardAtMs < TASK_LIFETIME_MS);
    const underway = busy.flatMap((member) => member.underway);
    const uploads = new Map<PeerId | undefined, number>();
    const count = ({ source }: Task): void => void uploads.set(source, (uploads.get(source) ?? 0) + 1);
    underway.forEach(count);
    const coming = new Set(underway.map(({ piece }) => piece));

    const tasks: Task[] = [];
    const take = (task: Task): void => {
      tasks.push(task);
      asker.underway = [...asker.underway, task];
      count(task);
      if (task.source !== undefined && asker.sources.size < MAX_CONSIDERED) asker.sources.add(task.source);
    };
    const lacking = this.#rarestFirst(asker, others);
    for (const mayDial of [asker.sources.size < USUAL_SOURCES, true]) {
      if (asker.sources.size >= USUAL_SOURCES && mayDial && asker.underway.length > 0) break;
      for (const { piece, holders } of lacking) {
        if (tasks.length >= wanted || asker.underway.some((task) => task.piece === piece)) continue;
        const cost = ({ id }: Member): number => (uploads.get(id) ?? 0) + (asker.sources.has(id) ? 0 : MAX_UPLOADS);
        const free = holders.filter(
          ({ id }) => (uploads.get(id) ?? 0) < MAX_UPLOADS && (mayDial || asker.sources.has(id)),
        );
        const fromHub = asker.underway.filter(({ source }) => source === undefined).length;
        if (free.length > 0) take({ piece, source: free.reduce((a, b) => (cost(b) < cost(a) ? b : a)).id });
        else if (holders.length === 0 && !coming.has(piece) && fromHub < MAX_FROM_HUB)
          take({ piece, source: undefined });
      }
    }
    return tasks;
  }

  #sample(swarm: Swarm, asker: Member): Member[] {
    for (const id of asker.sources) if (!swarm.has(id)) asker.sources.delete(id);
    const all = [...swarm.values()];
    const drawn =
      all.length <= MAX_CONSIDERED
        ? all
        : Array.from({ length: MAX_CONSIDERED }, () => all[this.#random.below(all.length)]!);
    const known = [...asker.sources].map((id) => swarm.get(id)!);
    return [...new Set([...known, ...drawn])].filter((member) => member !== asker);
  }

  /** Ties go by lot, so that peers come to hold different pieces. */
  #rarestFirst(asker: Member, others: readonly Member[]): { piece: number; holders: Member[] }[] {
    const lacking = [...asker.held.keys()].filter((piece) => asker.held[piece] === 0);
    return lacking
      .map((piece) => ({ piece, holders: others.filter(({ held }) => held[piece] === 1), lot: this.#random.next() }))
      .sort((a, b) => a.holders.length - b.holders.length || a.lot - b.lot);
  }
}
