// The one UDP socket of a Node peer, shared by all its pipes, and the sorting of what arrives there.
import type { Dial } from '../../base/env.js';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import { decode } from '../../wire/codec.js';
import { StunClient } from './stun-client.js';
import { Probe, TAGS } from './udp-format.js';
import { type Remote, UdpSocket } from './udp-socket.js';

export interface UdpSettings {
  /** The hub is on loopback, so nothing need be sent or heard anywhere else. */
  readonly onLoopback: boolean;
  /** Any free one by default. */
  readonly udpPort?: number | undefined;
  readonly log: (error: Error) => void;
}

export interface UdpListener {
  readonly role: Dial['role'];
  probe(probe: Probe, from: Remote, bytes: number): void;
  packet(packet: Uint8Array): void;
}

export class UdpPort {
  readonly settings: UdpSettings;
  readonly stun = new StunClient();
  readonly #byToken = new Map<string, UdpListener>();
  /** A source may have several listeners, so that no dial can take it away from another. */
  readonly #bySource = new Map<string, Set<UdpListener>>();
  #socket: Promise<UdpSocket | undefined> | undefined;
  #hasWarned = false;

  constructor(settings: UdpSettings) {
    this.settings = settings;
  }

  /** Binds on first use. Undefined if that fails, and then the next call tries again. */
  open(): Promise<UdpSocket | undefined> {
    return (this.#socket ??= this.#bind().catch((cause: unknown) => {
      if (!this.#hasWarned) this.settings.log(explain(cause, this.settings.udpPort));
      this.#hasWarned = true;
      return (this.#socket = undefined);
    }));
  }

  /** Gives the listener the probes with this token. False if another has it. */
  claim(token: string, listener: UdpListener): boolean {
    if (!this.#byToken.has(token)) this.#byToken.set(token, listener);
    return this.#byToken.get(token) === listener;
  }

  /** Gives the listener the packets from this source. */
  admit(source: Remote, listener: UdpListener): void {
    const key = keyOf(source);
    this.#bySource.set(key, (this.#bySource.get(key) ?? new Set<UdpListener>()).add(listener));
  }

  forget(listener: UdpListener, token: string | undefined, sources: readonly Remote[]): void {
    if (token !== undefined) this.#byToken.delete(token);
    for (const key of sources.map(keyOf)) {
      const listeners = this.#bySource.get(key);
      if (listeners?.delete(listener) && listeners.size === 0) this.#bySource.delete(key);
    }
  }

  close(): void {
    void this.#socket?.then((socket) => socket?.close());
    this.#socket = undefined;
  }

  #bind(): Promise<UdpSocket> {
    const bind = (host: string): Promise<UdpSocket> => UdpSocket.bind(host, this.settings.udpPort ?? 0, this.#receive);
    return this.settings.onLoopback ? bind('127.0.0.1') : bind('::').catch(() => bind('0.0.0.0'));
  }

  readonly #receive = (datagram: Uint8Array, from: Remote): void => {
    const tag = datagram[0];
    if (tag === TAGS.packet) {
      const packet = new Uint8Array(datagram.buffer, datagram.byteOffset + 1, datagram.length - 1);
      for (const listener of this.#bySource.get(keyOf(from)) ?? []) listener.packet(packet);
    } else if (tag === TAGS.offer || tag === TAGS.answer) {
      const probe = decode(Probe, datagram.subarray(1));
      const listener = probe && this.#byToken.get(probe.token);
      if (listener && tag !== TAGS[listener.role]) listener.probe(probe, from, datagram.length);
    } else {
      this.stun.receive(datagram);
    }
  };
}

export function keyOf({ address, port }: Remote): string {
  return `${address} ${port}`;
}

function explain(cause: unknown, udpPort = 0): PlaymeshError {
  if ((cause as NodeJS.ErrnoException).code !== 'EADDRINUSE') {
    return wrapThrown('cannot-listen', 'This peer cannot open a UDP socket, so its links are relayed', cause);
  }
  const message = `UDP port ${udpPort} is in use, so this peer's links are relayed. Give each peer its own udpPort.`;
  return new PlaymeshError('port-in-use', message, { cause });
}
