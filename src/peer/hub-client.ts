// A peer's dealings with the hub: it proves its player, gets its certificate, and learns whom to trust.
import { onAbort } from '../base/abort.js';
import type { Drops } from '../base/drops.js';
import { CONGESTED_BYTES, type Env } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { randomUint32 } from '../base/random.js';
import type { Credentials } from '../identity/credentials.js';
import { Judge } from '../identity/judge.js';
import { work } from '../identity/work.js';
import {
  type Dismissal,
  type FromHub,
  type Message,
  type PeerId,
  type ToHub,
  WIRE_VERSION,
} from '../wire/hub-protocol.js';
import { HubSocket } from './hub-socket.js';

const DISMISSALS: Record<Dismissal, [code: string, message: string]> = {
  full: ['hub-full', 'The hub has no room for another peer. Try later.'],
  replaced: ['replaced', 'This peer has connected again from elsewhere, and goes on there.'],
  revoked: ['revoked', "The hub has revoked this peer or its player. Ask the hub's operator."],
  unproven: ['bad-player-key', "The hub did not accept the player's signature. Update this browser, or try another."],
  rationed: ['too-many-ids', 'The hub has given out too many new ids, in all or to this address. Try later.'],
  unlicensed: ['product-key-required', 'This hub needs a product key. Connect again, and redeem one before playing.'],
};

export interface HubWatcher {
  message?(message: FromHub): void;
  online?(): void;
  offline?(): void;
  /** The hub will not have this peer back. */
  rejected?(error: PlaymeshError): void;
}

export class HubClient {
  readonly credentials: Credentials;
  readonly judge: Judge;
  id: PeerId = '';
  online = false;
  /** How long the hub took to answer `hello`: about a round trip to it. */
  greetingMs = 0;
  readonly #env: Env;
  readonly #drops: Drops;
  readonly #socket: HubSocket;
  readonly #watchers = new Set<HubWatcher>();
  readonly #incarnation: number;
  #challengedAttempt = 0;
  /** Of the socket's challenge, until the hub has had its one proof of work. */
  #nonce: string | undefined;
  #helloAtMs = 0;
  #nextRequest = 0;

  constructor(env: Env, credentials: Credentials, drops: Drops) {
    this.#env = env;
    this.credentials = credentials;
    this.#drops = drops;
    this.judge = new Judge(env);
    this.#incarnation = randomUint32(env);
    this.#socket = new HubSocket(env, drops, {
      message: (message) => this.#receive(message),
      lost: () => this.#lost(),
    });
  }

  /** The first connection is tried only once, so that a wrong address is an error and not a wait. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    const cleanUps: (() => void)[] = [];
    try {
      await new Promise<void>((online, rejected) => {
        cleanUps.push(this.watch({ online, rejected, offline: () => rejected(this.unreachable()) }));
        cleanUps.push(onAbort(signal, 'Connecting', rejected));
        if (!signal?.aborted) this.#socket.connect();
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
    }
  }

  watch(watcher: HubWatcher): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  newRequest(): number {
    return this.#nextRequest++;
  }

  /** Lost if the hub is offline. */
  send(message: ToHub): void {
    if (!this.online || (message.type === 'relay' && this.#socket.current!.bufferedBytes > CONGESTED_BYTES)) return;
    this.#socket.send(message);
  }

  /** What was sent by way of the hub has had no answer. */
  doubt(): void {
    this.#socket.doubt(this.greetingMs);
  }

  unreachable(): PlaymeshError {
    const advice = 'Check the address and the network, or start a hub with `npx playmesh hub`.';
    return new PlaymeshError('hub-unreachable', `No hub answers at ${this.#env.hubAddress}. ${advice}`);
  }

  close(): void {
    this.#socket.close();
    this.online = false;
    this.judge.hubLost();
  }

  #receive(message: FromHub): void {
    switch (message.type) {
      case 'challenge':
        return void this.#sayHello(message.nonce);
      case 'work':
        return void this.#work(message.bits);
      case 'welcome':
        return this.#welcomed(message);
      case 'wrongVersion': {
        const versions = `The hub speaks version ${message.version} of the protocol, and this peer ${WIRE_VERSION}.`;
        return this.#reject('hub-version', `${versions} Use the same release of playmesh on both.`);
      }
      case 'dismissed':
        return message.reason === 'full' && this.id !== ''
          ? this.#socket.lose()
          : this.#reject(...DISMISSALS[message.reason]);
      default:
        return this.online ? this.#take(message) : this.#drops.count('unexpected');
    }
  }

  #take(message: FromHub): void {
    if (message.type === 'ping') {
      this.judge.setDate(message.dateMs);
      this.send({ type: 'pong', token: message.token });
    } else if (message.type === 'renewal') this.credentials.keep(message.certificate);
    else if (message.type === 'trust') this.judge.setTrust(message.trust);
    else if (message.type === 'revocation') this.judge.revoke(message.revoked);
    for (const watcher of this.#watchers) watcher.message?.(message);
  }

  async #sayHello(nonce: string): Promise<void> {
    const { current, attempts } = this.#socket;
    if (this.#challengedAttempt === attempts) return this.#drops.count('unexpected');
    this.#challengedAttempt = attempts;
    this.#nonce = nonce;
    const application = await this.credentials.application(nonce);
    if (this.#socket.current !== current) return;
    const sender = { incarnation: this.#incarnation, attempt: attempts - 1 };
    this.#socket.send({ type: 'hello', version: WIRE_VERSION, ...sender, ...application });
    this.#helloAtMs = this.#env.nowMs();
  }

  async #work(bits: number): Promise<void> {
    const [nonce, socket] = [this.#nonce, this.#socket.current];
    if (nonce === undefined) return this.#drops.count('unexpected');
    this.#nonce = undefined;
    const answer = await work(this.#env, nonce, bits, () => this.#socket.current === socket);
    if (answer !== undefined) this.#socket.send({ type: 'worked', answer });
    this.#helloAtMs = this.#env.nowMs();
  }

  #welcomed(welcome: Message<FromHub, 'welcome'>): void {
    const { certificate } = welcome;
    if (this.online) return this.#drops.count('unexpected');
    if (this.id !== '' && certificate.id !== this.id) {
      const advice = 'Connect again; a hub that is given a data folder keeps ids across restarts.';
      return this.#reject('hub-restarted', `The hub has a new key and no longer knows this peer. ${advice}`);
    }
    this.id = certificate.id;
    this.credentials.keep(certificate);
    this.judge.setDate(welcome.dateMs);
    this.judge.setTrust(welcome.trust);
    this.judge.hubFound();
    this.online = true;
    this.greetingMs = this.#env.nowMs() - this.#helloAtMs;
    this.#socket.establish();
    for (const watcher of this.#watchers) watcher.message?.(welcome);
    for (const watcher of this.#watchers) watcher.online?.();
  }

  #reject(code: string, message: string): void {
    this.close();
    const error = new PlaymeshError(code, message);
    for (const watcher of [...this.#watchers]) watcher.rejected?.(error);
  }

  #lost(): void {
    this.online = false;
    this.judge.hubLost();
    for (const watcher of this.#watchers) watcher.offline?.();
  }
}
