// A bound UDP socket that sends at once, never throws, and speaks both IP versions where it can.
import { createSocket, type Socket, type SocketOptions } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { CONGESTED_BYTES, MAX_DATAGRAM_BYTES } from '../../base/env.js';
import type { Endpoint } from '../../wire/stun.js';
import { formatIp, parseIp } from './addresses.js';

/** The usual default holds a hundred datagrams, which one burst fills while the process computes a tick. */
const RECEIVE_BUFFER_BYTES = 4 * 1024 * 1024;
const SEND_BUFFER_BYTES = 1024 * 1024;

/** An endpoint as one socket spells it, so that sending and receiving convert nothing. */
export interface Remote {
  readonly address: string;
  readonly port: number;
}

export type Receiver = (datagram: Uint8Array, from: Remote) => void;

/** Every address here is numeric. Node's own lookup would put each datagram off until the next tick. */
const lookup: SocketOptions['lookup'] = (address, _, done) => done(null, address, address.includes(':') ? 6 : 4);

export class UdpSocket {
  readonly port: number;
  readonly #socket: Socket;
  readonly #host: string;
  #outgoing = Buffer.alloc(1 + MAX_DATAGRAM_BYTES);
  #closed = false;

  /** `host` is numeric, and '::' takes IPv4 as well. Rejects with the system's error. */
  static async bind(host: string, port: number, receive: Receiver): Promise<UdpSocket> {
    const socket = createSocket({ type: isIPv6(host) ? 'udp6' : 'udp4', lookup });
    const listening = once(socket, 'listening');
    socket.bind({ address: host, port, exclusive: true });
    await listening.catch((error: unknown) => {
      socket.close();
      throw error;
    });
    return new UdpSocket(socket.on('message', receive));
  }

  private constructor(socket: Socket) {
    this.#socket = socket;
    ({ address: this.#host, port: this.port } = socket.address());
    // Some systems report here that an earlier datagram was refused. That is one more lost packet.
    socket.on('error', () => undefined);
    try {
      socket.setRecvBufferSize(RECEIVE_BUFFER_BYTES);
      socket.setSendBufferSize(SEND_BUFFER_BYTES);
    } catch {
      // Linux grants what it can, and others refuse. The defaults work too.
    }
  }

  /** Undefined if this socket does not speak that version of IP. */
  remoteOf({ ip, port }: Endpoint): Remote | undefined {
    const address = formatIp(ip);
    if (isIPv6(address) === isIPv6(this.#host)) return { address, port };
    return this.#host === '::' ? { address: `::ffff:${address}`, port } : undefined;
  }

  /** Sends `tag`, if there is one, and `body` as one datagram. It does not keep `body`. */
  send(to: Remote, body: Uint8Array, tag?: number): void {
    if (this.#closed || to.port === 0 || body.length > MAX_DATAGRAM_BYTES) return;
    if (this.#socket.getSendQueueSize() > CONGESTED_BYTES) return;
    const start = tag === undefined ? 1 : 0;
    this.#outgoing[0] = tag ?? 0;
    this.#outgoing.set(body, 1);
    this.#socket.send(this.#outgoing, start, 1 + body.length - start, to.port, to.address);
    // The system has nearly always copied it by now. If it had no room, the queue keeps this buffer.
    if (this.#socket.getSendQueueSize() > 0) this.#outgoing = Buffer.alloc(this.#outgoing.length);
  }

  close(): Promise<void> {
    if (this.#closed) return Promise.resolve();
    this.#closed = true;
    return new Promise((done) => this.#socket.close(done));
  }
}

export function endpointOf({ address, port }: Remote): Endpoint | undefined {
  const ip = parseIp(address);
  return ip && { ip, port };
}
