// A client's side of standing by: it auditions, and once appointed keeps an understudy and links to the other clients.
import { Alarm } from '../../base/alarm.js';
import type { Outbox } from '../../link/outbox.js';
import type { Connection } from '../../peer/connection.js';
import type { PeerId } from '../../peer/types.js';
import { copyOf } from '../../wire/bytes.js';
import { type Codec, decode, encode } from '../../wire/codec.js';
import type { Message } from '../../wire/hub-protocol.js';
import type { Stay } from '../client/stay.js';
import type { RoomPlay } from '../play.js';
import { PRIORITY } from '../protocol.js';
import { batchCodec, Brief, BURST_CHUNKS, CHUNK_BYTES, Report, type StandbyLane, standbyLane } from './protocol.js';
import { Understudy } from './understudy.js';

const CHORES_EVERY_MS = 500;
/** Long enough for links to find their paths. One that has not is judged by the relay. */
const AUDITION_MS = 2500;
const UNREACHABLE_RTT_MS = 2000;
/** Links to a full room are made a few at a time. */
const DIALS_PER_CHORE = 8;

export class Standby {
  understudy: Understudy | undefined;
  verifies = false;
  readonly #play: RoomPlay;
  readonly #stay: Stay;
  readonly #handedOver: () => void;
  readonly #alarm: Alarm;
  readonly #stopTakingBriefs: () => void;
  #reports: Outbox | undefined;
  #stopTakingTurns: (() => void) | undefined;
  #audition: { audience: (Connection | undefined)[]; endsMs: number } | undefined;

  constructor(play: RoomPlay, stay: Stay, handedOver: () => void) {
    this.#play = play;
    this.#stay = stay;
    this.#handedOver = handedOver;
    this.#alarm = new Alarm(play.peer.env, () => this.#doChores());
    this.#stopTakingBriefs = this.#listen('brief', Brief, (brief) => this.#takeBrief(brief));
  }

  close(): void {
    this.#alarm.stop();
    this.#standDown();
    this.#reports?.close();
    this.#stopTakingBriefs();
  }

  #takeBrief(brief: Brief): boolean {
    const nowMs = this.#play.peer.env.nowMs();
    this.#alarm.by(nowMs + CHORES_EVERY_MS);
    switch (brief.type) {
      case 'audition':
        this.#audition ??= { audience: brief.audience.map((peer) => this.#link(peer)), endsMs: nowMs + AUDITION_MS };
        return true;
      case 'appoint':
        return this.#beAppointed(brief);
      case 'checkpoint':
        if (this.understudy?.takeCheckpoint(brief.delta) === false) return false;
        if (this.understudy) this.#report({ type: 'ready' });
        return true;
      case 'dismiss':
        this.#standDown();
        return true;
    }
  }

  #beAppointed({ term, seed, seats, verifies }: Message<Brief, 'appoint'>): boolean {
    const play = this.#play;
    const { welcome, visit } = this.#stay;
    this.#standDown();
    this.verifies = verifies;
    this.understudy = new Understudy(
      play.game,
      { charter: welcome.charter, seed, seats },
      {
        astray: (tick, isSure) => {
          this.#report({ type: 'astray' });
          if (verifies && isSure) play.raise('suspect', { peer: visit.host, tick });
        },
      },
    );
    // Turns that overtook the appointment have waited for their lane to be opened.
    this.#stopTakingTurns = this.#listen(`turns ${term}`, batchCodec(play.inputSchema), (batch, bytes) =>
      this.understudy!.takeBatch(batch, bytes),
    );
    return true;
  }

  #standDown(): void {
    this.#stopTakingTurns?.();
    this.understudy?.simulation.state.dispose();
    this.understudy = undefined;
  }

  /** `take` returns false, or throws, if this client cannot stand by. That is no reason to stop playing. */
  #listen<Value>(kind: StandbyLane, codec: Codec<Value>, take: (value: Value, bytes: number) => boolean): () => void {
    const { connections, drops } = this.#play.peer;
    const { visit } = this.#stay;
    return connections.listen(standbyLane(kind, visit.id), (from, data) => {
      const value = from === visit.host ? decode(codec, copyOf(data)) : undefined;
      let isAble = false;
      try {
        if (value === undefined) drops.count('malformed');
        isAble = value === undefined || take(value, data.length);
      } catch {
        // The host has met the same error, or else this client is not fit to follow it.
      }
      if (!isAble) {
        this.#standDown();
        this.#report({ type: 'resign' });
      } else if (this.understudy?.isHandedOver) this.#handedOver();
      return true;
    });
  }

  #doChores(): void {
    const { env, connections } = this.#play.peer;
    const { understudy } = this;
    if (this.#audition && env.nowMs() >= this.#audition.endsMs) this.#finishAudition(this.#audition.audience);
    if (understudy?.hasState) {
      // With links in place, clients need neither time nor the hub to come over.
      const members = understudy.simulation.roster.members.filter(({ peer, away }) => !away && peer !== connections.id);
      const unlinked = members.filter(({ peer }) => !connections.find(peer));
      for (const { peer } of unlinked.slice(0, DIALS_PER_CHORE)) this.#link(peer);
      if (this.verifies) understudy.checkShown(this.#stay.replica);
    }
    if (this.#audition ?? understudy) this.#alarm.by(env.nowMs() + CHORES_EVERY_MS);
  }

  #finishAudition(audience: readonly (Connection | undefined)[]): void {
    const rttsMs = audience.map((each) => (each?.line ? each.link.roundTrip.meanMs : UNREACHABLE_RTT_MS));
    const meanRttMs = Math.min(UNREACHABLE_RTT_MS, rttsMs.reduce((sum, rttMs) => sum + rttMs, 0) / rttsMs.length || 0);
    this.#audition = undefined;
    for (let count = 0; count < BURST_CHUNKS; count++)
      this.#report({ type: 'chunk', padding: new Uint8Array(CHUNK_BYTES) });
    this.#report({ type: 'auditioned', meanRttMs: Math.round(meanRttMs) });
  }

  #link(peer: PeerId): Connection | undefined {
    const { connections } = this.#play.peer;
    return peer === connections.id ? undefined : connections.findOrCreate(peer);
  }

  #report(report: Report): void {
    const { connection, id } = this.#stay.visit;
    this.#reports ??= connection.link.addLane(standbyLane('report', id), 'ordered', PRIORITY.bulk);
    // A host that asks without end and acknowledges nothing must not grow this queue.
    if (this.#reports && this.#reports.pendingBytes < 4 * BURST_CHUNKS * CHUNK_BYTES)
      this.#reports.push(encode(Report, report));
  }
}
