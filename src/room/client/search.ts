// Finding a host that will have this client. Those that are known are tried first, and then those that the hub names.
import { Alarm } from '../../base/alarm.js';
import { PlaymeshError } from '../../base/errors.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { type FromHub, MAX_HOSTS_PER_CODE, type Message } from '../../wire/hub-protocol.js';
import type { Knock, ToClient } from '../protocol.js';
import { roomError } from '../terms.js';
import { Visit, type VisitWatcher } from './visit.js';

/** With a few round trips more, how long one host has before the next is tried beside it. */
const HEAD_START_MS = 1000;
const PATIENCE_MS = 10_000;

export type Welcome = Message<ToClient, 'welcome'>;

export interface Quest {
  readonly code: string;
  readonly knock: Omit<Knock, 'visit'>;
  readonly known: readonly PeerId[];
  /** For a server that may open the room. */
  readonly game: string;
}

export interface SearchOwner {
  found(visit: Visit, welcome: Welcome): void;
  /** `isFinal` unless it may only be that nobody could be reached. */
  failed(error: PlaymeshError, isFinal: boolean): void;
}

export class Search implements VisitWatcher {
  readonly #peer: PeerCore;
  readonly #quest: Quest;
  readonly #owner: SearchOwner;
  readonly #alarm: Alarm;
  readonly #stopWatching: () => void;
  readonly #visits = new Set<Visit>();
  readonly #tried = new Set<PeerId>();
  readonly #pointers = new Set<PeerId>();
  readonly #untried: PeerId[];
  readonly #full: PeerId[] = [];
  /** Set while the hub's answer is awaited. */
  #request: number | undefined;
  #askedAtMs = 0;
  #toldFull = 0;
  #listed: readonly PeerId[] | undefined;
  #refusal: PlaymeshError | undefined;
  #deadlineMs: number;

  constructor(peer: PeerCore, quest: Quest, owner: SearchOwner) {
    this.#peer = peer;
    this.#quest = quest;
    this.#owner = owner;
    this.#untried = [...quest.known];
    this.#deadlineMs = peer.env.nowMs() + PATIENCE_MS;
    this.#alarm = new Alarm(peer.env, () => this.#goOn());
    this.#stopWatching = peer.hub.watch({ online: () => this.#ask(), message: (message) => this.#fromHub(message) });
    this.#ask();
    this.#alarm.by(peer.env.nowMs());
  }

  told(visit: Visit, message: ToClient): void {
    if (message.type === 'welcome') {
      this.#visits.delete(visit);
      this.close();
      return this.#owner.found(visit, message);
    }
    if (message.type === 'dismissed') this.#refusal ??= roomError(message.reason, this.#quest.code, message.term);
    if (message.type === 'dismissed' && message.reason === 'full') this.#full.push(visit.host);
    if (message.type === 'moved') {
      this.#untried.unshift(message.peer);
      // It may point to a mirror that has died, and know better when the hub names it again.
      this.#pointers.add(visit.host);
    }
    this.lost(visit);
  }

  lost(visit: Visit): void {
    visit.close();
    this.#visits.delete(visit);
    this.#alarm.by(this.#peer.env.nowMs());
  }

  close(): void {
    this.#alarm.stop();
    this.#stopWatching();
    for (const visit of this.#visits) {
      // Another shard may yet let this client in, and would then hold a seat for nobody.
      if (this.#quest.knock.room === undefined) visit.order({ type: 'leave' });
      visit.close();
    }
    this.#visits.clear();
  }

  #ask(): void {
    const { hub, env } = this.#peer;
    const { code, game, knock, known } = this.#quest;
    if (!hub.online) return;
    const full = this.#full.slice(0, MAX_HOSTS_PER_CODE);
    [this.#request, this.#askedAtMs, this.#toldFull] = [hub.newRequest(), env.nowMs(), this.#full.length];
    hub.send({ type: 'seek', request: this.#request, code, game, room: knock.room, earlier: known[0], full });
  }

  #fromHub(message: FromHub): void {
    if (message.type !== 'found' || message.request !== this.#request) return;
    const nowMs = this.#peer.env.nowMs();
    const fresh = message.hosts.filter((host) => !this.#tried.has(host) && !this.#untried.includes(host));
    if (!this.#listed || fresh.length > 0) this.#deadlineMs = Math.max(this.#deadlineMs, nowMs + PATIENCE_MS / 2);
    if (fresh.length > 0 && this.#refusal?.code === 'room-full') this.#refusal = undefined;
    if (message.excuse) this.#refusal ??= roomError(message.excuse, this.#quest.code);
    [this.#request, this.#listed] = [undefined, message.hosts];
    this.#untried.push(...fresh);
    for (const host of this.#pointers) {
      if (message.hosts.includes(host) && this.#tried.delete(host)) this.#untried.push(host);
    }
    this.#pointers.clear();
    // A host that was only remembered is not worth waiting for once the hub knows of others.
    if ([...this.#visits].every(({ host }) => !message.hosts.includes(host))) this.#alarm.by(nowMs);
  }

  #goOn(): void {
    const { env, hub } = this.#peer;
    const nowMs = env.nowMs();
    const isExhausted = !this.#tryNext();
    // The hub may have another shard opened, or again a room that closed just as it was found.
    const isStale = this.#request === undefined && nowMs - this.#askedAtMs >= HEAD_START_MS && this.#visits.size > 0;
    if (isExhausted && (isStale || this.#toldFull < this.#full.length)) this.#ask();
    const awaitsShard = this.#request !== undefined && this.#toldFull > 0;
    const isListed = ({ host }: Visit): boolean => this.#listed?.includes(host) ?? true;
    const mayAnswer = [...this.#visits].some((visit) => this.#quest.knock.room !== undefined || isListed(visit));
    // An heir answers only once it has taken over, so a refusal is not held back for its sake.
    const isOver = isExhausted && this.#listed && (!mayAnswer || (this.#refusal && this.#waitedFor(nowMs)));
    if ((!isOver || awaitsShard) && nowMs < this.#deadlineMs) {
      return this.#alarm.by(Math.min(this.#deadlineMs, nowMs + HEAD_START_MS + 4 * hub.greetingMs));
    }
    this.close();
    const isGone = this.#listed?.length === 0;
    const silence = this.#listed
      ? roomError(isGone ? 'not-found' : 'unreachable', this.#quest.code)
      : hub.unreachable();
    this.#owner.failed(this.#refusal ?? silence, this.#refusal !== undefined || isGone);
  }

  #waitedFor(nowMs: number): boolean {
    return [...this.#visits].every(({ heardAtMs }) => nowMs - heardAtMs >= HEAD_START_MS);
  }

  /** Returns false if nobody is left to try. */
  #tryNext(): boolean {
    const { code, knock } = this.#quest;
    for (let host = this.#untried.shift(); host !== undefined; host = this.#untried.shift()) {
      if (host === this.#peer.id || this.#tried.has(host)) continue;
      this.#tried.add(host);
      try {
        this.#visits.add(new Visit(this.#peer, host, code, knock, this));
        return true;
      } catch (error) {
        if (!(error instanceof PlaymeshError)) throw error;
        this.#refusal ??= error;
      }
    }
    return false;
  }
}
