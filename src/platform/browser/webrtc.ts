// A direct pipe over WebRTC: one data channel that neither orders nor resends, since the link above it does both.
import type { Pipe, PipeEvents } from '../../base/env.js';

/** A packet that would wait behind this much is stale before it leaves. */
const CONGESTED_BYTES = 256 * 1024;

interface Signal {
  description?: RTCSessionDescriptionInit | null;
  candidate?: RTCIceCandidateInit;
}

/** Undefined where WebRTC is missing or turned off, or the page has used up its connections. */
export function dialWebRtc(
  role: 'offer' | 'answer',
  events: PipeEvents,
  iceServers: readonly RTCIceServer[],
): Pipe | undefined {
  try {
    return new WebRtcPipe(role, events, iceServers);
  } catch {
    return undefined;
  }
}

class WebRtcPipe implements Pipe {
  viaTurn = false;
  readonly #events: PipeEvents;
  readonly #connection: RTCPeerConnection;
  readonly #channel: RTCDataChannel;
  /** Signals are applied one after another, since a candidate is refused before the description. */
  #steps: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(role: 'offer' | 'answer', events: PipeEvents, iceServers: readonly RTCIceServer[]) {
    this.#events = events;
    this.#connection = new RTCPeerConnection({ iceServers: [...iceServers] });
    // Both ends make the channel themselves, which saves the round trip of announcing it.
    this.#channel = this.#connection.createDataChannel('playmesh', {
      negotiated: true,
      id: 0,
      ordered: false,
      maxRetransmits: 0,
    });
    this.#channel.binaryType = 'arraybuffer';
    this.#channel.onopen = () => events.open();
    this.#channel.onclose = () => this.#fail();
    this.#channel.onmessage = ({ data }: MessageEvent<unknown>) => {
      events.datagram(data instanceof ArrayBuffer ? new Uint8Array(data) : new Uint8Array());
    };
    this.#connection.onicecandidate = ({ candidate }) => {
      if (candidate) this.#tell({ candidate: candidate.toJSON() });
    };
    this.#connection.onconnectionstatechange = () => {
      if (this.#connection.connectionState === 'failed') this.#fail();
    };
    if (role === 'offer') this.#then(() => this.#describe());
  }

  signal(text: string): void {
    this.#then(async () => {
      const { description, candidate } = JSON.parse(text) as Signal;
      // One candidate that this browser cannot use is no reason to give up on the others.
      if (candidate) await this.#connection.addIceCandidate(candidate).catch(() => undefined);
      if (!description) return;
      await this.#connection.setRemoteDescription(description);
      if (description.type === 'offer') await this.#describe();
    });
  }

  send(datagram: Uint8Array): void {
    if (this.#channel.readyState !== 'open' || this.#channel.bufferedAmount > CONGESTED_BYTES) return;
    try {
      this.#channel.send(datagram as Uint8Array<ArrayBuffer>);
    } catch {
      // A full or closing channel throws. To the link, that is one more lost packet.
    }
  }

  close(): void {
    this.#closed = true;
    this.#channel.onopen = this.#channel.onmessage = null;
    this.#connection.close();
  }

  async #describe(): Promise<void> {
    await this.#connection.setLocalDescription();
    this.#tell({ description: this.#connection.localDescription });
  }

  #then(step: () => Promise<void>): void {
    this.#steps = this.#steps.then(step).catch(() => this.#fail());
  }

  #tell(signal: Signal): void {
    if (!this.#closed) this.#events.signal(JSON.stringify(signal));
  }

  #fail(): void {
    if (this.#closed) return;
    this.close();
    this.#events.close();
  }
}
