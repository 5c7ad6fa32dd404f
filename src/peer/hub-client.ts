// A peer's socket to the hub. It gets the peer its id, and comes back by itself when the socket breaks.
import { onAbort } from '../base/abort.js';
import { Alarm } from '../base/alarm.js';
import type { Drops } from '../base/drops.js';
import type { Env, Socket } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { fromHex, toHex } from '../base/hex.js';
import { ByteReader } from '../wire/bytes.js';
import { decode, encode } from '../wire/codec.js';
import { FromHub, HUB_SILENCE_MS, type PeerId, Ticket, ToHub, WIRE_VERSION } from '../wire/hub-protocol.js';

const HELLO_TIMEOUT_MS = 8000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;
/** A relayed packet is dropped rather than queued behind this much, since it would be stale. */
const CONGESTED_BYTES = 256 * 1024;
const TICKET_KEY = 'ticket-1';

export interface HubWatcher {
  message?(message: FromHub): void;
  online?(): void;
  offline?(): void;
  /** The hub will not have this peer back. */
  rejected?(error: PlaymeshError): void;
}

export class HubClient {
  id: PeerId = '';
  online = false;
  /** How long the hub took to answer `hello`: a round trip to it, or a few. */
  greetingMs = 0;
  readonly #env: Env;
  readonly #drops: Drops;
  readonly #watchers = new Set<HubWatcher>();
  readonly #alarm: Alarm;
  readonly #incarnation: number;
  #attempts = 0;
  #ticket: Ticket | undefined;
  #socket: Socket | undefined;
  #helloAtMs = 0;
  #deadlineMs = 0;
  #retryMs = FIRST_RETRY_MS;
  #nextRequest = 0;

  constructor(env: Env, drops: Drops) {
    this.#env = env;
    this.#drops = drops;
    this.#incarnation = new ByteReader(env.randomBytes(4)).u32();
    this.#ticket = decode(Ticket, fromHex(env.peerShelf.get(TICKET_KEY) ?? ''));
    this.#alarm = new Alarm(env, (lateMs) => this.#checkDeadline(lateMs));
  }

  /** The first connection is tried only once, so that a wrong address is an error and not a wait. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    const cleanUps: (() => void)[] = [];
    try {
      await new Promise<void>((online, rejected) => {
        cleanUps.push(this.watch({ online, rejected, offline: () => rejected(this.unreachable()) }));
        cleanUps.push(onAbort(signal, 'Connecting', rejected));
        if (!signal?.aborted) this.#connect();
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
    if (!this.online || (message.type === 'relay' && this.#socket!.bufferedBytes > CONGESTED_BYTES)) return;
    this.#socket!.send(encode(ToHub, message));
  }

  unreachable(): PlaymeshError {
    const advice = 'Check the address and the network, or start a hub with `npx playmesh hub`.';
    return new PlaymeshError('hub-unreachable', `No hub answers at ${this.#env.hubAddress}. ${advice}`);
  }

  close(): void {
    this.#alarm.stop();
    this.#socket?.close();
    this.#socket = undefined;
    this.online = false;
  }

  #connect(): void {
    this.#socket = this.#env.openHubSocket({ message: (bytes) => this.#receive(bytes), close: () => this.#lose() });
    const sender = { incarnation: this.#incarnation, attempt: this.#attempts++, ticket: this.#ticket };
    this.#socket.send(encode(ToHub, { type: 'hello', version: WIRE_VERSION, ...sender }));
    this.#helloAtMs = this.#env.nowMs();
    this.#setDeadline(HELLO_TIMEOUT_MS);
  }

  #receive(bytes: Uint8Array): void {
    const message = decode(FromHub, bytes);
    if (message === undefined) return this.#drops.count('malformed');
    // A server that talks and never welcomes must still run out of time.
    if (this.online || message.type === 'welcome') this.#setDeadline(HUB_SILENCE_MS);
    switch (message.type) {
      case 'welcome':
        return this.#welcomed(message.ticket);
      case 'ping':
        return this.send({ type: 'pong', token: message.token });
      case 'wrongVersion': {
        const versions = `The hub speaks version ${message.version} of the protocol, and this peer ${WIRE_VERSION}.`;
        return this.#reject('hub-version', `${versions} Use the same release of playmesh on both.`);
      }
      case 'dismissed':
        if (message.reason === 'replaced') {
          return this.#reject('replaced', 'This peer has connected again from elsewhere, and goes on there.');
        }
        return this.id === ''
          ? this.#reject('hub-full', 'The hub has no room for another peer. Try later.')
          : this.#lose();
      default:
        if (!this.online) return this.#drops.count('unexpected');
        for (const watcher of this.#watchers) watcher.message?.(message);
    }
  }

  #welcomed(ticket: Ticket): void {
    if (this.online) return this.#drops.count('unexpected');
    if (this.id !== '' && ticket.id !== this.id) {
      const advice = 'Connect again; a hub that is given a data folder keeps ids across restarts.';
      return this.#reject('hub-restarted', `The hub has restarted and no longer knows this peer. ${advice}`);
    }
    this.id = ticket.id;
    this.#ticket = ticket;
    this.#env.peerShelf.set(TICKET_KEY, toHex(encode(Ticket, ticket)));
    this.online = true;
    this.greetingMs = this.#env.nowMs() - this.#helloAtMs;
    this.#retryMs = FIRST_RETRY_MS;
    for (const watcher of this.#watchers) watcher.online?.();
  }

  #reject(code: string, message: string): void {
    this.close();
    const error = new PlaymeshError(code, message);
    for (const watcher of [...this.#watchers]) watcher.rejected?.(error);
  }

  #lose(): void {
    this.close();
    // Spread out, so that a restarted hub is not met by all its peers at once.
    this.#setDeadline(this.#retryMs * (1 + this.#env.randomBytes(1)[0]! / 256));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    for (const watcher of this.#watchers) watcher.offline?.();
  }

  #setDeadline(afterMs: number): void {
    this.#deadlineMs = this.#env.nowMs() + afterMs;
    this.#alarm.by(this.#deadlineMs);
  }

  #checkDeadline(lateMs: number): void {
    // After a sleep, what the hub sent meanwhile may still be waiting to be read.
    if (lateMs > 1000 && this.#socket) this.#setDeadline(HELLO_TIMEOUT_MS);
    else if (this.#env.nowMs() < this.#deadlineMs) this.#alarm.by(this.#deadlineMs);
    else if (this.#socket) this.#lose();
    else this.#connect();
  }
}
