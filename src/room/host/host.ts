// A host's dealings with its clients. It lets them in, gathers their part of each turn, and tells them what came of it.
// Whoever owns it supplies the beat: `collect`, then the simulation's `advance`, then `publish`.
import { PlaymeshError } from '../../base/errors.js';
import { TokenBucket } from '../../base/token-bucket.js';
import { termsOf } from '../../game/define.js';
import type { Connection } from '../../peer/connection.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { decode, encode } from '../../wire/codec.js';
import type { Term } from '../../wire/hub-protocol.js';
import { type Claim, type Dismissal, doorLane, Knock, PRIORITY, ToClient, visitLane } from '../protocol.js';
import { differingTerm } from '../terms.js';
import { Guest, type GuestOwner } from './guest.js';
import { Outlook } from './outlook.js';
import { type Controls, NO_CONTROLS, NO_SEAT, Place, type TurnDraft } from './place.js';
import type { Simulation, TickReport } from './simulation.js';
import type { Turn } from './turn.js';

/** A longer gap between two ticks means that this machine slept. */
const SLEPT_MS = 400;
/** Each visit costs a whole state. The burst is for old knocks that have waited at a standby's door. */
const KNOCKS = { perSecond: 2, burst: 16 };
const MAX_EXPELLED = 1024;

export class Host implements GuestOwner {
  readonly peer: PeerCore;
  readonly simulation: Simulation;
  readonly outlook: Outlook;
  /** In order of seat. */
  places: Place[] = [];
  nextTick: number;
  /** The seats that this host may give out, where several share a room. */
  mayGive: (seat: number) => boolean = () => true;
  /** With false, only those who have a seat are let in. */
  admitsNewcomers = true;
  /** The host before this one. If it did not play it has no seat, and may still look on. */
  predecessor: PeerId | undefined;
  opensToRival: (peer: PeerId, claim: Claim) => boolean = () => false;
  /** For a player who has no seat here: where they have one. 'wait' leaves their knock unanswered. */
  redirect: (peer: PeerId) => ToClient | 'wait' | undefined = () => undefined;
  readonly #terms: readonly Term[];
  readonly #stopListening: () => void;
  readonly #expelled = new Set<PeerId>();
  readonly #knocks = new WeakMap<Connection, TokenBucket>();
  #heir: PeerId | undefined;
  #nextDueMs: number;
  #collectedAtMs: number;
  #publishedSnapshot: number;

  constructor(peer: PeerCore, code: string, simulation: Simulation) {
    this.peer = peer;
    this.simulation = simulation;
    this.outlook = new Outlook(simulation);
    this.nextTick = simulation.ticks;
    this.#nextDueMs = this.#collectedAtMs = peer.env.nowMs();
    this.#publishedSnapshot = simulation.snapshot;
    this.#terms = termsOf(simulation.game);
    peer.connections.makeRoomFor(simulation.game.maxPlayers);
    this.#stopListening = peer.connections.listen(doorLane(code), (from, data) => this.#knocked(from, data));
  }

  get guests(): Guest[] {
    return this.places.flatMap(({ guest }) => guest ?? []);
  }

  /** Those who have a seat, have been welcomed and are heard. */
  get presentGuests(): Guest[] {
    return this.places.flatMap(({ guest, away, seat }) => (guest?.isWelcome && !away && seat !== NO_SEAT ? guest : []));
  }

  get freeSeats(): number[] {
    const taken = new Set([...this.simulation.roster.seating.seats, ...this.places.map(({ seat }) => seat)]);
    const seats = Array.from({ length: this.admitsNewcomers ? this.simulation.game.maxPlayers : 0 }, (_, seat) => seat);
    return seats.filter((seat) => !taken.has(seat) && this.mayGive(seat));
  }

  get heir(): PeerId | undefined {
    return this.#heir;
  }

  set heir(peer: PeerId | undefined) {
    this.#heir = peer;
    for (const guest of this.guests) if (guest.isWelcome) guest.tell({ type: 'heir', peer });
  }

  /** Takes charge of a seat that the simulation already has, as after a change of host. */
  adopt(seat: number, patienceMs?: number): Place {
    const { peer, away } = this.simulation.roster.at(seat)!;
    const place = this.#addPlace(seat, peer, away ? -this.simulation.tickMs - 2000 : patienceMs);
    place.away = away;
    place.nextCommand = this.simulation.commandsPlayed[seat]!;
    return place;
  }

  /** Seats a newcomer, who joins with the next turn. */
  admit(seat: number, peer: PeerId, profile: Uint8Array, local?: Controls): Place {
    return Object.assign(this.#addPlace(seat, peer), { profile, local });
  }

  /** Stops looking after a seat, and leaves it as it is in the simulation. */
  release(place: Place, farewell: ToClient | undefined): void {
    this.places = this.places.filter((other) => other !== place);
    this.#part(place, farewell);
  }

  dueMsOf(tick: number): number {
    return this.#nextDueMs + (tick - this.nextTick) * this.simulation.tickMs;
  }

  /** This host's part of the turn for `tick`. Ticks come in order. `dueMs` is when this one should have come. */
  collect(tick: number, dueMs = this.peer.env.nowMs()): Turn {
    const nowMs = this.peer.env.nowMs();
    const sleptMs = nowMs - this.#collectedAtMs - this.simulation.tickMs;
    this.#collectedAtMs = nowMs;
    this.nextTick = tick + 1;
    this.#nextDueMs = dueMs + this.simulation.tickMs;
    const draft: TurnDraft = { changes: [], moves: [], commands: [] };
    for (const place of this.places) {
      if (sleptMs > SLEPT_MS && !place.away) place.heardAtMs = Math.max(place.heardAtMs, nowMs);
      if (!place.contribute(tick, nowMs, draft)) this.release(place, dismissal('seat-lost'));
    }
    return draft;
  }

  /** Throws what the game's hooks throw. */
  publish({ tick, changes, outcome }: TickReport): void {
    for (const { guest, away } of changes.length + outcome.effects.length > 0 ? this.places : []) {
      if (!guest?.isWelcome) continue;
      for (const change of changes) guest.note({ type: 'seat', tick, change });
      // To one who is away they would be stale, and would pile up.
      for (const { name, data, to } of away ? [] : outcome.effects) {
        if (to?.includes(guest.seat) ?? true) guest.note({ type: 'effect', tick, name, data });
      }
    }
    if (this.simulation.snapshot > this.#publishedSnapshot) this.sendSnapshots();
  }

  sendSnapshots(): void {
    const nowMs = this.peer.env.nowMs();
    this.#publishedSnapshot = this.simulation.snapshot;
    if (this.places.some(({ guest }) => guest)) this.outlook.update();
    for (const place of this.places) {
      if (place.guest && !place.guest.isWelcome) this.#welcome(place, place.guest);
      place.guest?.sendNews();
      if (place.guest?.isWelcome && !place.isSilent(nowMs)) place.guest.sendSnapshot();
    }
  }

  /**
   * The last state may fall between two snapshots, and packets get lost, so after the end this is called for one
   * snapshot after another. Each client that has it all gets the farewell. Returns true when none is left.
   */
  sendLast(farewell: ToClient, isOverdue: boolean): boolean {
    try {
      this.simulation.capture();
      this.sendSnapshots();
    } catch {
      // A hook that throws now only cuts the wait short.
      isOverdue = true;
    }
    for (const place of this.places) {
      if (!place.guest || place.guest.feed.isSettled || isOverdue) this.release(place, farewell);
    }
    return this.places.length === 0;
  }

  gone(guest: Guest, why: 'left' | 'flooding' | 'lost'): void {
    const place = this.places.find((each) => each.guest === guest);
    if (place === undefined) return;
    if (why !== 'lost') place.leaving = why === 'left' ? guest : NO_CONTROLS;
    if (why === 'flooding' && this.#expelled.add(guest.peer).size > MAX_EXPELLED) {
      this.#expelled.delete(this.#expelled.values().next().value!);
    }
    this.#part(place, why === 'flooding' ? dismissal('expelled') : undefined);
  }

  stopAdmitting(): void {
    this.#stopListening();
  }

  /** Returns the links that have yet to deliver the farewell. */
  close(farewell: ToClient | undefined): Connection[] {
    const connections = this.guests.map(({ connection }) => connection);
    this.stopAdmitting();
    for (const place of this.places.splice(0)) this.#part(place, farewell);
    return connections;
  }

  #addPlace(seat: number, peer: PeerId, patienceMs?: number): Place {
    const { inputSchema, tickMs, genesis } = this.simulation;
    const rules = { inputSchema, tickMs, holdSeatMs: genesis.charter.holdSeatMs };
    const place = new Place(rules, seat, peer, this.peer.env.nowMs(), patienceMs);
    this.places = [...this.places, place].sort((a, b) => a.seat - b.seat);
    return place;
  }

  #part(place: Place, farewell: ToClient | undefined): void {
    const { guest } = place;
    place.guest = undefined;
    if (farewell) guest?.tell(farewell);
    guest?.close();
  }

  #knocked(from: PeerId, data: Uint8Array): boolean {
    const { connections, drops, env } = this.peer;
    const knock = decode(Knock, data);
    const connection = connections.find(from);
    const allowance = connection && (this.#knocks.get(connection) ?? new TokenBucket(KNOCKS.perSecond, KNOCKS.burst));
    if (allowance) this.#knocks.set(connection, allowance);
    // A visit's name must be new, or it would take over the lanes of another.
    if (!knock || !allowance || connections.isOpen(visitLane('moves', knock.visit))) drops.count('malformed');
    else if (!allowance.take(1, env.nowMs())) drops.count('overLimit');
    else if (!knock.claim || this.opensToRival(from, knock.claim)) {
      const refusal = this.#letIn(from, knock);
      const lane = refusal && connection.link.addLane(visitLane('news', knock.visit), 'ordered', PRIORITY.news);
      lane?.push(encode(ToClient, refusal!));
      lane?.close();
    }
    return true;
  }

  #letIn(from: PeerId, knock: Knock): ToClient | undefined {
    const term = differingTerm(this.#terms, knock.terms);
    if (term) return { type: 'dismissed', reason: 'differs', term };
    if (this.#expelled.has(from)) return dismissal('expelled');
    if (knock.room !== undefined && knock.room !== this.simulation.genesis.charter.id) return dismissal('other-room');
    const held = this.places.find(({ peer, leaving }) => peer === from && !leaving);
    const elsewhere = held ? undefined : this.redirect(from);
    if (elsewhere) return elsewhere === 'wait' ? undefined : elsewhere;
    const looksOn = knock.claim !== undefined && !knock.predicts && from === this.predecessor;
    if (!held && !looksOn && knock.room !== undefined) return dismissal('seat-lost');
    const seat = held?.seat ?? (looksOn ? NO_SEAT : this.freeSeats[0]);
    if (seat === undefined) return dismissal('full');
    try {
      if (held) this.#part(held, undefined);
      const guest = new Guest(this, from, seat, knock);
      (held ?? this.admit(seat, from, guest.knock.profile)).guest = guest;
      return undefined;
    } catch (error) {
      if (error instanceof PlaymeshError) return dismissal('full');
      throw error;
    }
  }

  /** Once the simulation has the seat, which among mirrors takes a while. */
  #welcome({ seat, nextCommand }: Place, guest: Guest): void {
    const { roster, ticks, genesis } = this.simulation;
    if (seat !== NO_SEAT && roster.at(seat)?.peer !== guest.peer) return;
    guest.isWelcome = true;
    guest.tell({
      type: 'welcome',
      charter: genesis.charter,
      seat: seat === NO_SEAT ? undefined : seat,
      ticks,
      nextCommand,
      roster: roster.members,
    });
    if (this.#heir) guest.tell({ type: 'heir', peer: this.#heir });
  }
}

export function dismissal(reason: Dismissal): ToClient {
  return { type: 'dismissed', reason, term: undefined };
}
