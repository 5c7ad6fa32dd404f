// A pipe from Node to a browser, over node-datachannel. Native code sees only what was checked and rewritten here.
import type { DataChannel, PeerConnection, RtcConfig } from 'node-datachannel';
import { CONGESTED_BYTES, type Dial, type Pipe, type PipeEvents } from '../../base/env.js';
import { parseCandidate, SIGNAL_KINDS, withoutAddresses } from '../browser/ice-signals.js';
import { mayDial, parseIp } from './addresses.js';
import { udpServersOf } from './ice-urls.js';
import type { UdpSettings } from './udp-port.js';
import { loadWebRtc, type WebRtcModule } from './webrtc-module.js';

const MAX_MESSAGE_BYTES = 4096;
const MAX_CANDIDATES = 16;
/** Asking which candidates are in use takes a lock in native code, so the answer is kept this long. */
const LOOK_EVERY_MS = 250;

/** All that a data channel needs of the other end's description. */
const ATTRIBUTES = [
  /^a=mid:[\w-]{1,16}$/m,
  /^a=ice-ufrag:[a-zA-Z\d+/]{4,256}$/m,
  /^a=ice-pwd:[a-zA-Z\d+/]{22,256}$/m,
  /^a=fingerprint:sha-256 [\dA-Fa-f]{2}(:[\dA-Fa-f]{2}){31}$/m,
  /^a=setup:actpass$/m,
];

export function dialBrowser(settings: UdpSettings, dial: Dial, events: PipeEvents): Pipe | undefined {
  const module = loadWebRtc(settings.log);
  try {
    return module && new NativePipe(module, settings, dial, events);
  } catch {
    return undefined;
  }
}

class NativePipe implements Pipe {
  readonly #events: PipeEvents;
  readonly #onLoopback: boolean;
  readonly #connection: PeerConnection;
  readonly #remoteRelays = new Set<string>();
  #hasOffer = false;
  #channel: DataChannel | undefined;
  #candidatesLeft = MAX_CANDIDATES;
  #viaTurn = false;
  #lookedAtMs = -Infinity;
  #closed = false;

  constructor(module: WebRtcModule, settings: UdpSettings, dial: Dial, events: PipeEvents) {
    this.#events = events;
    this.#onLoopback = settings.onLoopback;
    this.#connection = new module.PeerConnection('playmesh', configOf(settings, dial));
    this.#connection.onLocalDescription((sdp) => this.#tell(SIGNAL_KINDS.answer + withoutAddresses(sdp)));
    this.#connection.onLocalCandidate((text) => {
      const candidate = parseCandidate(text);
      if (candidate) this.#tell(SIGNAL_KINDS.candidate + candidate.line);
    });
    // The module lets go of the process only once it has told a listener of the closing.
    this.#connection.onStateChange((state) => {
      if (state === 'failed' || state === 'closed') this.#fail();
    });
    // No peer opens a second channel, and one that nobody reads would collect messages.
    this.#connection.onDataChannel((channel) => {
      this.#attempt(() => channel.onClosed(() => channel.close()));
      channel.close();
      this.#fail();
    });
    // Whoever offers picks the path, and that must be the browser. The module refuses Chromium's checks by TURN over
    // TCP (libjuice takes a tie-breaker of 0 for none), and yet would pick that path and stay on it.
    if (dial.role === 'offer') queueMicrotask(() => this.#tell(SIGNAL_KINDS.invitation));
  }

  get viaTurn(): boolean {
    if (this.#closed || !this.#channel?.isOpen() || performance.now() < this.#lookedAtMs + LOOK_EVERY_MS) {
      return this.#viaTurn;
    }
    this.#lookedAtMs = performance.now();
    this.#attempt(() => {
      const pair = this.#connection.getSelectedCandidatePair();
      if (!pair) return;
      // By address, because a candidate whose packets outran its signal counts as peer-reflexive.
      this.#viaTurn =
        pair.local.type === 'relay' || this.#remoteRelays.has(`${pair.remote.address} ${pair.remote.port}`);
    });
    return this.#viaTurn;
  }

  signal(text: string): void {
    if (this.#closed) return;
    if (this.#hasOffer) return this.#addCandidate(text);
    if (text[0] !== SIGNAL_KINDS.offer) return;
    this.#hasOffer = true;
    this.#attempt(() => {
      this.#connection.setRemoteDescription(rewriteDescription(text), 'offer');
      // Any sooner, and the module would have made an offer of its own.
      this.#createChannel();
    });
  }

  send(datagram: Uint8Array): void {
    if (this.#closed || !this.#channel || this.#channel.bufferedAmount() > CONGESTED_BYTES) return;
    try {
      this.#channel.sendMessageBinary(datagram);
    } catch {
      // A channel that is not open throws. To the link, that is one more lost packet.
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#channel?.close();
    this.#connection.close();
  }

  #createChannel(): void {
    const options = { negotiated: true, id: 0, unordered: true, maxRetransmits: 0 };
    const channel = (this.#channel = this.#connection.createDataChannel('playmesh', options));
    channel.onClosed(() => this.#fail());
    channel.onOpen(() => {
      if (!this.#closed) this.#events.open();
    });
    channel.onMessage((message) => {
      if (!this.#closed) this.#events.datagram(message instanceof Uint8Array ? message : new Uint8Array());
    });
  }

  /** A name, such as a browser's `.local`, would be sent to DNS. That browser's own checks reveal its address. */
  #addCandidate(text: string): void {
    const candidate = text[0] === SIGNAL_KINDS.candidate ? parseCandidate(text.slice(1)) : undefined;
    const ip = candidate && parseIp(candidate.address);
    if (!ip || !mayDial({ ip, port: candidate.port }, this.#onLoopback) || this.#candidatesLeft-- <= 0) return;
    if (candidate.isRelay) this.#remoteRelays.add(`${candidate.address} ${candidate.port}`);
    try {
      this.#connection.addRemoteCandidate(candidate.line, '0');
    } catch {
      // One candidate that the module cannot use is no reason to give up on the others.
    }
  }

  /** The failure is told later, since the caller may be in the middle of reading `viaTurn`. */
  #attempt(step: () => void): void {
    try {
      step();
    } catch {
      queueMicrotask(() => this.#fail());
    }
  }

  #tell(text: string): void {
    if (!this.#closed) this.#events.signal(text);
  }

  #fail(): void {
    if (this.#closed) return;
    this.close();
    this.#events.close();
  }
}

function configOf({ onLoopback, udpPort }: UdpSettings, { iceServers }: Dial): RtcConfig {
  const servers = onLoopback ? [] : udpServersOf(iceServers);
  return {
    maxMessageSize: MAX_MESSAGE_BYTES,
    iceServers: servers.map(({ isTurn, host, port, username = '', credential = '' }) => ({
      hostname: host,
      port,
      ...(isTurn && { relayType: 'TurnUdp', username, password: credential }),
    })),
    ...(onLoopback && { bindAddress: '127.0.0.1' }),
    // The module has its own socket, so all browsers share the port after that of the other Node peers.
    ...(udpPort !== undefined && { enableIceUdpMux: true, portRangeBegin: udpPort + 1, portRangeEnd: udpPort + 1 }),
  };
}

/** Leaves out any attribute that is malformed, and the module then refuses the description. */
function rewriteDescription(sdp: string): string {
  const head = ['v=0', 'o=- 0 0 IN IP4 0.0.0.0', 's=-', 't=0 0', 'm=application 9 UDP/DTLS/SCTP webrtc-datachannel'];
  const attributes = ATTRIBUTES.flatMap((pattern) => pattern.exec(sdp)?.[0] ?? []);
  return [...head, 'c=IN IP4 0.0.0.0', ...attributes, 'a=sctp-port:5000', ''].join('\r\n');
}
