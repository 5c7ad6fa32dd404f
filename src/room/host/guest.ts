// One client as its host sees it: the inputs and commands that have come, and the news and snapshots that go.
import { Queue } from '../../base/queue.js';
import { TokenBucket } from '../../base/token-bucket.js';
import type { Outbox } from '../../link/outbox.js';
import type { Connection } from '../../peer/connection.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { MAX_COMMAND_BYTES } from '../../sync/limits.js';
import { copyOf } from '../../wire/bytes.js';
import { decode, encode } from '../../wire/codec.js';
import type { Message } from '../../wire/hub-protocol.js';
import { chargeOf, commandAllowance } from '../commands.js';
import { type Move, readMoves } from '../moves.js';
import { type Item, type Knock, PRIORITY, ToClient, ToHost, visitLane } from '../protocol.js';
import type { Status } from '../replication/format.js';
import { Feed, type FeedOutlet } from './feed.js';
import type { Outlook } from './outlook.js';
import type { Simulation } from './simulation.js';

const HEARTBEAT_MS = 250;
/** An input for a tick that is further off is dropped. Each tick takes one, so sending more gains nothing. */
const MAX_LEAD_MS = 3000;
const MAX_WAITING_COMMAND_BYTES = 4 * MAX_COMMAND_BYTES;
/** A client that lets this much news pile up is dropped, and may knock again. */
const MAX_UNREAD_BYTES = 24 * 1024 * 1024;

export interface GuestOwner {
  readonly peer: PeerCore;
  readonly simulation: Simulation;
  readonly outlook: Outlook;
  /** The next tick whose inputs will be taken, and when that or any later one will be. */
  readonly nextTick: number;
  dueMsOf(tick: number): number;
  /** 'lost' holds the seat. */
  gone(guest: Guest, why: 'left' | 'flooding' | 'lost'): void;
}

type Order = Message<ToHost, 'command'>;

export class Guest implements FeedOutlet {
  readonly peer: PeerId;
  readonly seat: number;
  readonly knock: Knock;
  readonly connection: Connection;
  readonly feed: Feed;
  readonly cameAtMs: number;
  isWelcome = false;
  heardAtMs: number;
  readonly #owner: GuestOwner;
  readonly #news: Outbox;
  readonly #rows: Outbox;
  readonly #bundleLanes = new Map<boolean, Outbox>();
  readonly #cleanUps: (() => void)[];
  readonly #packetAllowance: TokenBucket;
  readonly #commandAllowance = commandAllowance(2);
  /** A ring, with a place for each tick that is not far off. */
  readonly #moves: ({ tick: number; move: Move } | undefined)[];
  readonly #orders = new Queue<Order>();
  #orderBytes = 0;
  #newestTick = -1;
  #closest: Status['closest'];
  #items: Item[] = [];
  #newsSent = 0;

  /** Throws if the link has no room for more lanes. */
  constructor(owner: GuestOwner, peer: PeerId, seat: number, knock: Knock) {
    const { connections, env } = owner.peer;
    const { visit, predicts } = knock;
    this.#owner = owner;
    this.peer = peer;
    this.seat = seat;
    this.knock = { ...knock, profile: copyOf(knock.profile) };
    this.cameAtMs = this.heardAtMs = env.nowMs();
    this.connection = connections.to(peer);
    this.#rows = this.connection.addLane(visitLane('rows', visit), 'unreliable', PRIORITY.rows);
    this.#news = this.connection.addLane(visitLane('news', visit), 'ordered', PRIORITY.news);
    this.feed = new Feed(owner.simulation, owner.outlook, { seat, predicts });
    this.#moves = Array<undefined>(Math.ceil(MAX_LEAD_MS / owner.simulation.tickMs) + 1).fill(undefined);
    const packetsPerSecond = 100 + 3000 / owner.simulation.tickMs;
    this.#packetAllowance = new TokenBucket(packetsPerSecond, packetsPerSecond);
    this.#cleanUps = [
      this.connection.lease({ heartbeatMs: HEARTBEAT_MS, lost: () => owner.gone(this, 'lost') }),
      connections.listen(visitLane('moves', visit), (from, data) => this.#isOwn(from) && this.#takeMoves(data)),
      connections.listen(visitLane('orders', visit), (from, data) => this.#isOwn(from) && this.#takeOrder(data)),
    ];
  }

  get unsentBytes(): number {
    return this.#rows.unsentBytes + (this.#bundleLanes.get(false)?.unsentBytes ?? 0);
  }

  /** The input for this tick, or else one that came too late for its own. */
  takeMove(tick: number): Move | undefined {
    const place = tick % this.#moves.length;
    const kept = this.#moves[place];
    if (kept?.tick !== tick) return undefined;
    this.#moves[place] = undefined;
    return kept.move;
  }

  /** The next command, if its tick has come. */
  takeCommand(tick: number): Order | undefined {
    const order = this.#orders.at(0);
    const isOverdue = order && (order.tick <= tick || this.#isFarOff(order.tick));
    if (!isOverdue) return undefined;
    this.#orderBytes -= chargeOf(order);
    return this.#orders.shift();
  }

  note(item: Item): void {
    this.#items.push(item);
  }

  tell(message: ToClient): void {
    this.#news.push(encode(ToClient, message));
  }

  sendNews(): void {
    if (this.#items.length === 0) return;
    if (this.#news.pendingBytes > MAX_UNREAD_BYTES) return this.#owner.gone(this, 'lost');
    this.tell({ type: 'news', ticks: this.#owner.simulation.ticks, items: this.#items });
    this.#items = [];
    this.#newsSent++;
  }

  sendSnapshot(): void {
    const commandsPlayed = this.#owner.simulation.commandsPlayed[this.seat] ?? 0;
    this.feed.send(this, { commandsPlayed, newsSent: this.#newsSent, closest: this.#closest });
    this.#closest = undefined;
  }

  rows(packet: Uint8Array): void {
    this.#rows.pushCopy(packet);
  }

  bundle(message: Uint8Array, isReliable: boolean): void {
    const name = visitLane(isReliable ? 'bulk' : 'values', this.knock.visit);
    const lane =
      this.#bundleLanes.get(isReliable) ??
      this.connection.link.addLane(name, isReliable ? 'ordered' : 'unreliable', PRIORITY[isReliable ? 'bulk' : 'rows']);
    if (lane === undefined) return this.#owner.gone(this, 'lost');
    this.#bundleLanes.set(isReliable, lane);
    lane.push(message);
  }

  /** What it has been told is still delivered. */
  close(): void {
    for (const cleanUp of this.#cleanUps) cleanUp();
    for (const lane of [this.#news, this.#rows, ...this.#bundleLanes.values()]) lane.close();
  }

  #isOwn(from: PeerId): boolean {
    if (from !== this.peer) this.#owner.peer.drops.count('unexpected');
    return from === this.peer;
  }

  #isFarOff(tick: number): boolean {
    return (tick - this.#owner.nextTick) * this.#owner.simulation.tickMs > MAX_LEAD_MS;
  }

  #takeMoves(data: Uint8Array): boolean {
    const { peer, simulation, nextTick } = this.#owner;
    const nowMs = peer.env.nowMs();
    if (!this.#packetAllowance.take(1, nowMs)) {
      peer.drops.count('overLimit');
      return true;
    }
    const packet = readMoves(data, simulation.inputSchema, nextTick);
    if (packet === undefined) return false;
    const { acks, bundles, firstTick, moves } = packet;
    const lastTick = firstTick + moves.length - 1;
    this.heardAtMs = nowMs;
    this.feed.acknowledge(acks, bundles);
    if (moves.length === 0) return true;
    if (lastTick > this.#newestTick) {
      const spareMs = Math.max(-60_000, Math.min(60_000, this.#owner.dueMsOf(lastTick) - nowMs));
      if (spareMs < (this.#closest?.spareMs ?? Infinity)) this.#closest = { tick: lastTick, spareMs };
      if (lastTick < nextTick) this.#keepMove(nextTick, moves.at(-1)!);
    }
    if (this.#isFarOff(lastTick)) return true;
    this.#newestTick = Math.max(this.#newestTick, lastTick);
    if (lastTick >= nextTick) moves.forEach((move, place) => this.#keepMove(firstTick + place, move));
    return true;
  }

  #keepMove(tick: number, move: Move): void {
    this.#moves[tick % this.#moves.length] = { tick, move };
  }

  #takeOrder(data: Uint8Array): boolean {
    const { env, drops } = this.#owner.peer;
    const order = decode(ToHost, data);
    if (order === undefined) drops.count('malformed');
    else if (order.type === 'leave') this.#owner.gone(this, 'left');
    else if (
      (this.#orderBytes += chargeOf(order)) > MAX_WAITING_COMMAND_BYTES ||
      !this.#commandAllowance.take(chargeOf(order), env.nowMs())
    ) {
      this.#owner.gone(this, 'flooding');
    } else this.#orders.push({ ...order, data: copyOf(order.data) });
    return true;
  }
}
