// A pipe between two Node peers. Each names its addresses and probes the other's, which opens the routers between.
import { randomBytes } from 'node:crypto';
import type { Dial, Pipe, PipeEvents } from '../../base/env.js';
import { encode } from '../../wire/codec.js';
import type { Endpoint } from '../../wire/stun.js';
import { mayDial, ownIps, scopeOf, SCOPES } from './addresses.js';
import { udpServersOf } from './ice-urls.js';
import { Probe, readCandidate, SECRET_BYTES, TAGS, writeCandidate } from './udp-format.js';
import { keyOf, type UdpListener, type UdpPort } from './udp-port.js';
import { endpointOf, type Remote, type UdpSocket } from './udp-socket.js';

/** Until an address is proven, it is sent at most this many times the bytes that named it or came from it. */
const AMPLIFICATION = 3;
/** Early probes die at a router that the other end has not yet opened from inside, so the first repeats are quick. */
const PROBE_WAITS_MS = [50, 100, 200, 400, 800, 1600, 3200];
const MAX_INTERFACES = 6;
const MAX_STUN_SERVERS = 2;
const MAX_NAMED = MAX_INTERFACES + MAX_STUN_SERVERS;
/** Those that were named, and as many that only a probe's source revealed. */
const MAX_ROUTES = 2 * MAX_NAMED;
const LOOPBACK = Uint8Array.of(127, 0, 0, 1);

/** One address at which the other end may be. */
interface Route extends Remote {
  /** Lower is nearer. */
  readonly distance: number;
  readonly challenge: string;
  proven: boolean;
  creditBytes: number;
  timer?: NodeJS.Timeout;
}

const drawSecret = (): string => randomBytes(SECRET_BYTES).toString('hex');

export class UdpPipe implements Pipe, UdpListener {
  readonly viaTurn = false;
  readonly role: Dial['role'];
  readonly #port: UdpPort;
  readonly #dial: Dial;
  readonly #events: PipeEvents;
  readonly #routes = new Map<string, Route>();
  readonly #closing = new AbortController();
  #socket: UdpSocket | undefined;
  #token: string | undefined;
  #best: Route | undefined;
  #namedLeft = MAX_NAMED;

  constructor(port: UdpPort, dial: Dial, events: PipeEvents) {
    this.role = dial.role;
    this.#port = port;
    this.#dial = dial;
    this.#events = events;
    if (dial.role === 'offer') this.#begin(drawSecret());
  }

  signal(text: string): void {
    const candidate = readCandidate(text);
    if (!candidate || this.#closing.signal.aborted) return;
    if (this.#token === undefined) this.#begin(candidate.token);
    if (candidate.token !== this.#token || this.#namedLeft-- <= 0) return;
    this.#withSocket((socket) => {
      const route = this.#routeTo(candidate, socket.remoteOf(candidate));
      if (!route) return;
      route.creditBytes += AMPLIFICATION * text.length;
      this.#punch(route, 0);
    });
  }

  send(datagram: Uint8Array): void {
    if (this.#best) this.#socket?.send(this.#best, datagram, TAGS.packet);
  }

  close(): void {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    this.#best = undefined;
    for (const { timer } of this.#routes.values()) clearTimeout(timer);
    this.#port.forget(this, this.#token, [...this.#routes.values()]);
  }

  probe({ challenge, echo }: Probe, from: Remote, bytes: number): void {
    const source = endpointOf(from);
    const route = source && this.#routeTo(source, from);
    if (!route) return;
    this.#port.admit(route, this);
    route.creditBytes += AMPLIFICATION * bytes;
    route.proven ||= echo === route.challenge;
    if (challenge !== undefined) this.#sendProbe(route, challenge);
    if (!route.proven) {
      if (!route.timer) this.#punchLater(route, 0);
    } else if (this.#isNearer(route)) {
      const wasOpen = this.#best !== undefined;
      this.#best = route;
      if (!wasOpen) this.#events.open();
    }
  }

  packet(packet: Uint8Array): void {
    if (this.#best) this.#events.datagram(packet);
  }

  #begin(token: string): void {
    if (!this.#port.claim(token, this)) return;
    this.#token = token;
    this.#withSocket((socket) => this.#gather(socket, token));
  }

  /** Nothing is remembered from an earlier dial, since the machine may have moved. */
  #gather(socket: UdpSocket, token: string): void {
    const { onLoopback } = this.#port.settings;
    const { signal } = this.#closing;
    const told = new Set<string>();
    const isUsable = (own: Endpoint): boolean => mayDial(own, onLoopback) && socket.remoteOf(own) !== undefined;
    const tell = (own: Endpoint): void => {
      const text = writeCandidate({ token, ...own });
      if (!signal.aborted && !told.has(text)) this.#events.signal(text);
      told.add(text);
    };
    const interfaces = (onLoopback ? [LOOPBACK] : ownIps()).map((ip) => ({ ip, port: socket.port }));
    interfaces.filter(isUsable).slice(0, MAX_INTERFACES).forEach(tell);
    if (onLoopback) return;
    // A TURN server answers STUN as well.
    for (const server of udpServersOf(this.#dial.iceServers).slice(0, MAX_STUN_SERVERS)) {
      void this.#port.stun.ask(socket, server, signal).then((seenAs) => seenAs && isUsable(seenAs) && tell(seenAs));
    }
  }

  #withSocket(use: (socket: UdpSocket) => void): void {
    void this.#port.open().then((socket) => {
      if (this.#closing.signal.aborted) return;
      if (socket) return use((this.#socket = socket));
      this.close();
      this.#events.close();
    });
  }

  #routeTo(endpoint: Endpoint, remote: Remote | undefined): Route | undefined {
    if (!remote || !mayDial(endpoint, this.#port.settings.onLoopback)) return undefined;
    const key = keyOf(remote);
    if (!this.#routes.has(key) && this.#routes.size < MAX_ROUTES) {
      const { address, port } = remote;
      const distance = SCOPES.indexOf(scopeOf(endpoint.ip)!);
      this.#routes.set(key, { address, port, distance, challenge: drawSecret(), proven: false, creditBytes: 0 });
    }
    return this.#routes.get(key);
  }

  /** Of two that are as near, the first to be proven stays, as it is likely the faster. */
  #isNearer(route: Route): boolean {
    return route.distance < (this.#best?.distance ?? Infinity);
  }

  #punch(route: Route, round: number): void {
    if (!this.#isNearer(route)) return;
    this.#sendProbe(route, undefined);
    this.#punchLater(route, round);
  }

  #punchLater(route: Route, round: number): void {
    clearTimeout(route.timer);
    const waitMs = PROBE_WAITS_MS[round];
    if (waitMs !== undefined) route.timer = setTimeout(() => this.#punch(route, round + 1), waitMs);
  }

  #sendProbe(route: Route, echo: string | undefined): void {
    const body = encode(Probe, { token: this.#token!, challenge: route.proven ? undefined : route.challenge, echo });
    if (route.creditBytes < 1 + body.length) return;
    route.creditBytes -= 1 + body.length;
    this.#socket?.send(route, body, TAGS[this.role]);
  }
}
