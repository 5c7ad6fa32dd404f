// The end that only sends input: it asks the hub who has the code, knocks there, and then reports what is pressed.
import { onAbort } from '../base/abort.js';
import { Alarm } from '../base/alarm.js';
import { checkOption } from '../base/check.js';
import { Listeners } from '../base/emitter.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError, show, wrapThrown } from '../base/errors.js';
import { randomUint32 } from '../base/random.js';
import type { InputSource, Scalars } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import type { PeerId } from '../peer/types.js';
import { encode } from '../wire/codec.js';
import { MAX_PROFILE_BYTES } from '../wire/hub-protocol.js';
import { encodeWithin } from '../wire/within.js';
import { InputSender } from './input-sender.js';
import {
  ADMIT_PATIENCE_MS,
  Changes,
  listenFor,
  type Reason,
  Receipt,
  type Terms,
  ToGuest,
  ToStreamer,
} from './protocol.js';
import type { Controller, JoinStreamOptions, RemotePlayEvents } from './types.js';
import { Wires } from './wires.js';

const READ_EVERY_MS = 1000 / 60;
/** For the hub's answer, and then for the streamer's. */
const PATIENCE_MS = 10_000;

type Ending = Reason | 'not-found' | 'unreachable' | 'lost' | 'twice';

const ENDINGS: Record<Ending, [code: string, what: string]> = {
  'not-found': ['stream-not-found', 'does not exist. Check the code, and that the streaming page is open'],
  unreachable: ['stream-unreachable', 'does not answer. Try again'],
  twice: ['already-joined', 'is hosted or joined by this peer already. Close that first, or use another peer'],
  full: ['stream-full', 'has no room for another guest. Try later'],
  differs: ['game-differs', 'has another input schema. Use the same version of the game at both ends'],
  refused: ['stream-refused', 'did not let this guest in. Ask its streamer'],
  dismissed: ['stream-refused', 'has put this guest out. Ask its streamer'],
  closed: ['stream-closed', 'was ended by its streamer'],
  silent: ['stream-lost', 'heard nothing from this guest for too long. Join again'],
  lost: ['stream-lost', 'can no longer be reached. Join again'],
  'no-media': ['media-failed', 'has neither a direct path nor TURN to this guest. Run `playmesh doctor` at both ends'],
};

export class Guest implements Controller {
  /** These three are known once `join` has resolved. */
  host: PeerId = '';
  slot = -1;
  hasSound = false;
  readonly #peer: PeerCore;
  readonly #terms: Terms;
  readonly #input: InputSource<Scalars>;
  readonly #profile: Uint8Array;
  readonly #visit: number;
  readonly #sender: InputSender;
  readonly #listeners: Listeners<RemotePlayEvents>;
  readonly #alarm: Alarm;
  readonly #cleanUps: Cancel[];
  #wires: Wires | undefined;
  #welcomed: (() => void) | undefined;
  #wasToldToWait = false;
  #ending: PlaymeshError | undefined;
  #readings = 0;

  constructor(peer: PeerCore, terms: Terms, options: JoinStreamOptions<Scalars>) {
    checkOption.callback('input', options.input);
    peer.assertOpen();
    this.#peer = peer;
    this.#terms = terms;
    if ([terms.names.door, terms.names.news].some((name) => peer.connections.isOpen(name))) throw this.#error('twice');
    this.#input = options.input;
    this.#profile = encodeWithin(options.profile, 'profile', MAX_PROFILE_BYTES);
    this.#visit = randomUint32(peer.env);
    this.#sender = new InputSender(terms.schema);
    this.#listeners = new Listeners((error) => peer.report(error));
    this.#alarm = new Alarm(peer.env, () => this.#wake());
    this.#cleanUps = [
      peer.beforeClose(() => this.close()),
      listenFor(peer, terms.names.news, ToGuest, (from, message) => {
        if (this.#isOfVisit(from, message)) this.#told(message);
      }),
      listenFor(peer, terms.names.receipts, Receipt, (from, receipt) => {
        if (this.#isOfVisit(from, receipt)) this.#sender.acknowledge(receipt.received);
      }),
    ];
  }

  /** Resolves once it has a slot. If it rejects, the guest is closed. */
  join(signal: AbortSignal | undefined): Promise<void> {
    return this.until(signal, (done) => {
      this.#welcomed = done;
      this.#seek();
    });
  }

  /** A step of joining, which fails if the guest closes first. The signal closes it. */
  until(signal: AbortSignal | undefined, begin: (done: () => void) => void): Promise<void> {
    const waits: Cancel[] = [];
    return new Promise<void>((resolve, reject) => {
      const closed = (error?: PlaymeshError): void =>
        reject(error ?? new PlaymeshError('closed', 'The peer was closed before it had joined the stream.'));
      if (this.#isClosed) return closed(this.#ending);
      waits.push(this.on('close', ({ error }) => closed(error)));
      waits.push(onAbort(signal, 'Joining the stream', (error) => this.end(error)));
      if (!signal?.aborted) begin(resolve);
    }).finally(() => {
      for (const cancel of waits) cancel();
    });
  }

  on<Name extends keyof RemotePlayEvents>(name: Name, listener: (event: RemotePlayEvents[Name]) => void): () => void {
    return this.#listeners.on(name, listener);
  }

  sendInput(): void {
    if (this.#read()) this.#send();
  }

  close(): void {
    this.end(undefined);
  }

  end(error: PlaymeshError | undefined): void {
    if (this.#isClosed) return;
    this.#ending = error;
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#alarm.stop();
    this.#wires?.tell(encode(ToStreamer, { type: 'leave', visit: this.#visit }));
    this.#wires?.close();
    this.#listeners.emit('close', { error });
  }

  get #isClosed(): boolean {
    return this.#cleanUps.length === 0;
  }

  #seek(): void {
    const { hub } = this.#peer;
    let request: number | undefined;
    const ask = (): void => {
      request = hub.newRequest();
      const wishes = { game: '', room: undefined, earlier: undefined, full: [] };
      hub.send({ type: 'seek', request, code: this.#terms.listedCode, ...wishes });
    };
    const stopWatching = hub.watch({
      online: ask,
      message: (message) => {
        if (message.type !== 'found' || message.request !== request) return;
        stopWatching();
        const [host] = message.hosts;
        if (host === undefined || host === this.#peer.id) this.end(this.#error('not-found'));
        else this.#knock(host);
      },
    });
    this.#cleanUps.push(stopWatching);
    this.#wakeIn(PATIENCE_MS);
    ask();
  }

  #knock(host: PeerId): void {
    const { names, schemaDigest: schema } = this.#terms;
    const lost = (): void => this.end(this.#error(this.slot < 0 ? 'unreachable' : 'lost'));
    this.host = host;
    try {
      this.#wires = new Wires(this.#peer.connections.to(host), names.door, names.changes, lost);
    } catch (error) {
      if (error instanceof PlaymeshError) return this.end(error);
      throw error;
    }
    this.#wires.tell(encode(ToStreamer, { type: 'knock', visit: this.#visit, schema, profile: this.#profile }));
    this.#wakeIn(PATIENCE_MS);
  }

  #told(message: ToGuest): void {
    if (message.type === 'farewell') return this.end(this.#error(message.reason));
    if (this.slot >= 0 || (message.type === 'wait' && this.#wasToldToWait)) return this.#peer.drops.count('unexpected');
    this.#wasToldToWait = true;
    if (message.type === 'wait') return this.#wakeIn(ADMIT_PATIENCE_MS + PATIENCE_MS);
    this.slot = message.slot;
    this.hasSound = message.hasSound;
    this.#wakeIn(0);
    this.#welcomed?.();
  }

  #wake(): void {
    if (this.slot < 0) return this.end(this.#wires ? this.#error('unreachable') : this.#peer.hub.unreachable());
    this.#wakeIn(READ_EVERY_MS);
    this.#read();
    this.#send();
  }

  /** Tells whether the input has changed. */
  #read(): boolean {
    try {
      return !this.#isClosed && this.#sender.sample(this.#input(this.#readings++));
    } catch (cause) {
      this.end(wrapThrown('input-threw', 'The input function threw', cause));
      return false;
    }
  }

  #send(): void {
    const packet = this.#isClosed ? undefined : this.#sender.packet(this.#peer.env.nowMs());
    if (packet) this.#wires?.hurry(encode(Changes, { visit: this.#visit, ...packet }));
  }

  #wakeIn(ms: number): void {
    this.#alarm.stop();
    this.#alarm.by(this.#peer.env.nowMs() + ms);
  }

  #isOfVisit(from: PeerId, { visit }: { visit: number }): boolean {
    const matches = from === this.host && visit === this.#visit;
    if (!matches) this.#peer.drops.count('unexpected');
    return matches;
  }

  #error(ending: Ending): PlaymeshError {
    const [code, what] = ENDINGS[ending];
    return new PlaymeshError(code, `The stream ${show(this.#terms.code)} ${what}.`);
  }
}
