// The role of a client. It stays with a host for as long as that is heard, and looks for one when it is not.
import { Alarm } from '../../base/alarm.js';
import type { PlaymeshError } from '../../base/errors.js';
import { termsOf, tickRateOf } from '../../game/define.js';
import type { GameState } from '../../game/state.js';
import type { Game } from '../../game/types.js';
import type { PeerId } from '../../peer/types.js';
import type { Message } from '../../wire/hub-protocol.js';
import { decodeValue } from '../../wire/value.js';
import type { Role, RoomPlay } from '../play.js';
import { doorLane, SILENCE_MS, type ToClient } from '../protocol.js';
import { roomError } from '../terms.js';
import type { RoomStats } from '../types.js';
import { Search, type SearchOwner, type Welcome } from './search.js';
import { Stay } from './stay.js';
import type { Visit, VisitWatcher } from './visit.js';

const FAREWELL_PATIENCE_MS = 500;
/** A timer this late means that this machine slept, so the silence was its own. */
const SLEPT_MS = 400;
/** A standby that slept has a stale state and perhaps a dead link, so it first gives a living host time to answer. */
const WAKING_MS = 5000;
const SEARCH_PAUSE_MS = 500;
/** A client looks for its room for as long as its seat is held, and at least for this long. */
const LEAST_SEARCH_MS = 20_000;
/** Until the first picture nobody listens, so news waits as events. Each item counts more than its data. */
const MAX_EARLY_NEWS_BYTES = 64 * 1024 * 1024;
const ITEM_OVERHEAD_BYTES = 256;

/** Stands by for the host, on behalf of a client. */
export interface Deputy {
  welcomed(client: Client, stay: Stay): void;
  /** The host is silent. Returns true if this peer hosts from now on. */
  takeOver(): boolean;
  close(): void;
}

export class Client implements Role, SearchOwner, VisitWatcher {
  readonly play: RoomPlay;
  stay: Stay | undefined;
  /** Whom the host has named to take over. */
  heir: PeerId | undefined;
  /** Stands while there is no picture from the present host. */
  shownTicks = 0;
  readonly #predicts: boolean;
  readonly #deputy: Deputy | undefined;
  readonly #alarm: Alarm;
  /** The room in which this client has a seat. */
  #room: string | undefined;
  #search: Search | undefined;
  #searchDueMs = 0;
  #awakeAtMs = -Infinity;
  #movedTo: PeerId | undefined;
  #earlierCorrections = 0;
  #earlyNewsBytes = 0;

  constructor(play: RoomPlay, predicts: boolean, deputy?: Deputy) {
    this.#deputy = deputy;
    this.play = play;
    this.#predicts = predicts;
    this.#alarm = new Alarm(play.peer.env, (lateMs) => play.run(this, () => this.#poll(lateMs)));
  }

  get seat(): number {
    return this.stay?.welcome.seat ?? -1;
  }

  get hostPeer(): PeerId {
    return this.stay?.visit.host ?? '';
  }

  get ticks(): number {
    const { stay } = this;
    if (stay?.isShown) this.shownTicks = this.#predicts ? stay.nextTick : Math.floor(stay.viewTicks);
    return this.shownTicks;
  }

  get alpha(): number {
    return this.stay ? 1 - (this.stay.tickDueMs - this.play.peer.env.nowMs()) / this.stay.tickMs : 1;
  }

  get predicted(): GameState | undefined {
    return this.stay?.isShown ? this.stay.prediction?.state : undefined;
  }

  get stats(): RoomStats {
    const { stay } = this;
    const lagMs = stay?.isShown ? (stay.nextTick - stay.viewTicks) * stay.tickMs : 0;
    return { tickMs: 0, lagMs, corrections: this.#earlierCorrections + (stay?.prediction?.corrections ?? 0) };
  }

  get isHostSilent(): boolean {
    return this.play.peer.env.nowMs() >= this.#silentAtMs;
  }

  /** When to look for a host, unless this one is heard before. */
  get #goneAtMs(): number {
    return this.#movedTo ? -Infinity : this.#silentAtMs;
  }

  get #silentAtMs(): number {
    if (this.stay === undefined || this.stay.visit.connection.closed) return -Infinity;
    const { visit, welcome, tickMs } = this.stay;
    const rttMs = Math.min(SILENCE_MS, visit.connection.link.roundTrip.meanMs);
    return visit.heardAtMs + SILENCE_MS + 2 * rttMs + 2 * welcome.charter.stride * tickMs;
  }

  /** With a `room`, only this peer's seat in it will do. */
  seek(known: readonly PeerId[], room: string | undefined): void {
    const { peer, game, code, profile } = this.play;
    const knock = {
      terms: termsOf(game),
      profile,
      predicts: this.#predicts,
      standsBy: this.#deputy !== undefined,
      claim: undefined,
      room,
    };
    this.#room = room;
    this.#search = new Search(peer, { code, knock, known, game: game.name }, this);
  }

  found(visit: Visit, welcome: Welcome): void {
    const { play, stay: earlier } = this;
    const { charter, seat = -1, ticks, roster } = welcome;
    this.#search = this.#movedTo = this.heir = undefined;
    if (!suits(play.game, welcome)) {
      visit.close();
      return this.failed(roomError('differs', play.code), true);
    }
    play.run(this, () => {
      this.shownTicks = this.ticks;
      this.#earlierCorrections = this.stats.corrections;
      earlier?.close();
      visit.watcher = this;
      this.stay = new Stay(play, visit, welcome, this.#predicts, (dueMs) => this.#alarm.by(dueMs));
      this.#deputy?.welcomed(this, this.stay);
      this.#room = charter.id;
      play.peer.env.peerShelf.set(doorLane(play.code), visit.host);
      play.commands.resumeAt(welcome.nextCommand);
      play.effects.abandon();
      play.effects.seats = [seat];
      play.jumpTo(roster, ticks, play.isOpen);
      if (!play.isOpen && !earlier) play.raise('join', { seat, tick: ticks });
      else if (earlier?.visit.host !== visit.host) play.raise('host', { peer: visit.host, tick: ticks });
      this.#alarm.by(this.stay.dueMs);
    });
  }

  failed(error: PlaymeshError, isFinal: boolean): void {
    const { stay } = this;
    const nowMs = this.play.peer.env.nowMs();
    this.#search = undefined;
    this.#searchDueMs = nowMs + SEARCH_PAUSE_MS;
    const patienceMs = Math.max(LEAST_SEARCH_MS, stay?.welcome.charter.holdSeatMs ?? 0);
    // The hub may only have restarted, so its word counts once the link to the host is gone too.
    const mayReturn = stay?.visit.connection.closed === false || stay?.welcome.charter.outlivesHost;
    const isCertain = isFinal && (error.code !== 'room-not-found' || !mayReturn);
    if (stay && !isCertain && nowMs - stay.visit.heardAtMs < patienceMs) return this.#alarm.by(this.#searchDueMs);
    this.#stop(
      this.play.isOpen && (!isFinal || error.code === 'room-not-found') ? roomError('lost', this.play.code) : error,
    );
  }

  told(_: Visit, message: ToClient): void {
    const { play } = this;
    if (message.type === 'dismissed') return this.#stop(roomError(message.reason, play.code, message.term));
    play.run(this, () => {
      if (message.type === 'news') this.#takeNews(message);
      else if (message.type === 'heir') this.heir = message.peer;
      else if (message.type === 'moved') {
        [this.#movedTo, this.#room] = [message.peer, message.room];
        this.#searchDueMs = 0;
        this.#alarm.by(play.peer.env.nowMs());
      } else if (message.type === 'end' && !play.isOpen) this.#stop(roomError('closed', play.code));
      else if (message.type === 'end') {
        this.stay!.showLast();
        play.end(message.tick, decodeValue(message.result)?.value);
      }
    });
  }

  lost(): void {
    this.#alarm.by(this.play.peer.env.nowMs());
  }

  leave(): Promise<void> {
    const { play, stay } = this;
    if (stay === undefined) return this.close();
    const { visit, nextTick: tick } = stay;
    for (const { number, name, data } of play.commands.take(tick, play.peer.env.nowMs())) {
      visit.order({ type: 'command', tick, number, name, data });
    }
    visit.order({ type: 'leave' });
    return this.close();
  }

  fail(): Promise<void> {
    return this.leave();
  }

  /** Stops without giving up the seat. */
  close(): Promise<void> {
    const { stay } = this;
    this.#alarm.stop();
    this.#search?.close();
    this.#deputy?.close();
    stay?.close();
    return this.play.peer.connections.drain(stay ? [stay.visit.connection] : [], FAREWELL_PATIENCE_MS);
  }

  #takeNews(news: Message<ToClient, 'news'>): void {
    for (const item of this.play.isOpen ? [] : news.items) {
      this.#earlyNewsBytes += ITEM_OVERHEAD_BYTES + (item.type === 'effect' ? item.data.length : 0);
    }
    if (this.#earlyNewsBytes > MAX_EARLY_NEWS_BYTES) this.#stop(roomError('unreachable', this.play.code));
    else this.stay!.news(news);
  }

  #stop(error: PlaymeshError): void {
    this.play.run(this, () => this.play.close(error));
  }

  #poll(lateMs: number): void {
    const stay = this.stay!;
    const nowMs = this.play.peer.env.nowMs();
    if (lateMs > SLEPT_MS) stay.visit.heardAtMs = Math.min(nowMs, stay.visit.heardAtMs + lateMs);
    if (lateMs > SILENCE_MS) this.#awakeAtMs = nowMs + WAKING_MS;
    const isHeir = !this.#movedTo && this.heir === this.play.peer.id && nowMs >= this.#awakeAtMs;
    stay.poll(nowMs);
    if (nowMs < this.#goneAtMs) {
      this.#search?.close();
      this.#search = undefined;
    } else if (isHeir && this.#deputy?.takeOver()) return;
    else if (!this.#search && nowMs >= this.#searchDueMs) {
      const known = [this.#movedTo ?? this.heir ?? [], this.#movedTo ? [] : stay.visit.host].flat();
      this.seek(known, this.#room);
    }
    this.#alarm.by(Math.min(stay.dueMs, nowMs < this.#goneAtMs ? this.#goneAtMs : Infinity));
    if (stay.isShown) this.play.opened();
  }
}

/** A host sends at least one snapshot a second. A longer stride would be that many more ticks to predict from each. */
function suits(game: Game, { charter: { stride }, seat = -1, roster }: Welcome): boolean {
  const hasSeats = seat < game.maxPlayers && roster.every((each) => each.seat < game.maxPlayers);
  return hasSeats && stride > 0 && stride <= Math.ceil(tickRateOf(game));
}
