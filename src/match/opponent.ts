// Another stint that is in play beside this peer's: the two lanes to its peer, and what is known of how it keeps up.
import type { Outbox } from '../link/outbox.js';
import type { RoundTrip } from '../link/round-trip.js';
import type { Connection } from '../peer/connection.js';
import type { Stint } from '../sync/stint.js';
import { encode } from '../wire/codec.js';
import type { Message, PeerId } from '../wire/hub-protocol.js';
import { PRIORITY } from './limits.js';
import { Echo, Notice } from './notices.js';
import { Advantage } from './pacer.js';
import type { Venue } from './venue.js';

/** A failed path must be noticed within a fraction of a second. */
const HEARTBEAT_MS = 250;
const DIAL_HOPE_MS = 8000;
const TRUSTED_SAMPLES = 24;
const MAX_ECHOED = 16;
const MAX_ECHO_BYTES = 800;

export interface OpponentHandlers {
  /** These three return false for a message that makes no sense. */
  inputs(from: Opponent, data: Uint8Array): boolean;
  notice(from: Opponent, data: Uint8Array): boolean;
  echo(from: Opponent, data: Uint8Array): boolean;
  lost(opponent: Opponent): void;
}

interface Line {
  readonly connection: Connection;
  readonly inputs: Outbox;
  readonly notices: Outbox;
  echoes?: Outbox;
  readonly release: () => void;
}

export class Opponent {
  readonly stint: Stint;
  readonly advantage = new Advantage();
  /** They have this peer's inputs for the ticks below this. */
  ackedTicks: number;
  lastHeardMs: number;
  /** When they were ready to start, on this peer's clock. */
  readyAtMs: number | undefined;
  pace: Omit<Message<Notice, 'pace'>, 'type'> = { rttMs: 0, waits: 'seldom' };
  /** Where play ended for them, and whether that has been compared with this peer's timeline. */
  ending: { ticks: number; hash: number; checked: boolean } | undefined;
  /** Nothing more is taken from a stint once it is gone. */
  gone = false;
  readonly #venue: Venue;
  readonly #handlers: OpponentHandlers;
  readonly #laneSuffix: string;
  readonly #metAtMs: number;
  readonly #stopListening: (() => void)[];
  #line: Line;
  /** What was urged in this frame and the last, newest last. */
  #urged: [Notice[], Notice[]] = [[], []];
  /** What they were told, until they are heard: the link may be one to their peer as it was before a reload. */
  #unheard: Uint8Array[] | undefined = [];

  /** They have `patienceMs` more than usual to be heard for the first time. */
  constructor(venue: Venue, own: Stint, stint: Stint, patienceMs: number, handlers: OpponentHandlers) {
    const { connections, env } = venue.peer;
    this.stint = stint;
    this.#venue = venue;
    this.#handlers = handlers;
    // A newcomer has the log up to the entry that admitted it.
    this.ackedTicks = Math.max(own.startTick, stint.knownFrom);
    this.#metAtMs = env.nowMs();
    this.lastHeardMs = this.#metAtMs + patienceMs;
    // Lanes are named for both stints, so that nothing from an earlier one can be taken for this one's.
    this.#laneSuffix = `${venue.id} ${own.id}>${stint.id}`;
    this.#line = this.#connect();
    this.#stopListening = (['inputs', 'notice', 'echo'] as const).map((kind) =>
      connections.listen(`${kind} ${venue.id} ${stint.id}>${own.id}`, (from, data) =>
        venue.guard(() => this.#receive(kind, from, data)),
      ),
    );
  }

  get connection(): Connection {
    return this.#line.connection;
  }

  get rttMs(): number {
    return this.connection.link.roundTrip.meanMs;
  }

  /** The round trip to plan an input delay for. */
  get expectedTrip(): Pick<RoundTrip, 'meanMs' | 'deviationMs'> {
    const { link, settled, env } = this.connection;
    const { samples, meanMs, minMs } = link.roundTrip;
    if ((settled && samples >= TRUSTED_SAMPLES) || env.nowMs() - this.#metAtMs > DIAL_HOPE_MS) return link.roundTrip;
    // A direct path that is still being dialled is about one of the relay's two legs.
    if (!settled) return { meanMs: Math.min(minMs / 2, this.#venue.peer.hub.greetingMs), deviationMs: 0 };
    // Its first samples may have come back by the relay, and the shortest did not.
    return { meanMs: Math.min(meanMs, 1.1 * minMs + 10), deviationMs: 0 };
  }

  get undeliveredBytes(): number {
    return this.#line.notices.pendingBytes;
  }

  sendInputs(packet: Uint8Array): void {
    this.#mend();
    this.#line.inputs.push(packet);
    const [earlier, later] = this.#urged;
    if (earlier.length + later.length === 0) return;
    this.#urged = [later, []];
    const echo = encode(Echo, [...earlier, ...later].slice(0, MAX_ECHOED));
    if (echo.length > MAX_ECHO_BYTES) return;
    this.#line.echoes ??= this.connection.addLane(`echo ${this.#laneSuffix}`, 'latest', PRIORITY.inputs);
    this.#line.echoes.push(echo);
  }

  /** Tells it, and repeats it with the next two input packets. */
  urge(notice: Notice): void {
    this.tell(notice);
    this.#urged[1].push(notice);
  }

  tell(notice: Notice): void {
    const bytes = encode(Notice, notice);
    this.#unheard?.push(bytes);
    this.#line.notices.push(bytes);
  }

  /** What they were told still reaches them. */
  part(): void {
    this.gone = true;
    this.#line.inputs.close();
    this.#line.notices.close();
    this.#line.echoes?.close();
    this.#line.release();
    for (const stop of this.#stopListening) stop();
  }

  #receive(kind: 'inputs' | 'notice' | 'echo', from: PeerId, data: Uint8Array): boolean {
    const { env, drops } = this.#venue.peer;
    if (from !== this.stint.peer) drops.count('unexpected');
    if (from !== this.stint.peer || !this.#handlers[kind](this, data)) return false;
    if (!this.gone) this.#mend();
    this.#unheard = undefined;
    this.lastHeardMs = Math.max(this.lastHeardMs, env.nowMs());
    return true;
  }

  #mend(): void {
    if (!this.connection.closed) return;
    this.#line = this.#connect();
    for (const notice of this.#unheard ?? []) this.#line.notices.push(notice);
  }

  #connect(): Line {
    const connection = this.#venue.peer.connections.to(this.stint.peer);
    const lost = (): void => {
      if (this.#unheard === undefined) this.#handlers.lost(this);
    };
    return {
      connection,
      inputs: connection.addLane(`inputs ${this.#laneSuffix}`, 'latest', PRIORITY.inputs),
      notices: connection.addLane(`notice ${this.#laneSuffix}`, 'ordered', PRIORITY.notices),
      release: connection.lease({ heartbeatMs: HEARTBEAT_MS, lost }),
    };
  }
}
