// A pipe over WebRTC: one data channel that neither orders nor resends, since the link above it does both.
import { CONGESTED_BYTES, type Dial, type Pipe, type PipeEvents } from '../../base/env.js';
import { Negotiation } from './negotiation.js';

/** Not every browser says when it moves to another pair of candidates. Most moves come soon after the start. */
const FIRST_LOOK_MS = 100;
const RAREST_LOOK_MS = 3000;

/** Undefined where WebRTC cannot be had, or where only TURN will do and there is none. */
export function dialWebRtc(dial: Dial, events: PipeEvents): Pipe | undefined {
  const hasTurn = dial.iceServers.flatMap(({ urls }) => urls).some((url) => /^turn/i.test(url));
  try {
    return dial.relayOnly && !hasTurn ? undefined : new WebRtcPipe(dial, events);
  } catch {
    return undefined;
  }
}

class WebRtcPipe implements Pipe {
  viaTurn: boolean;
  readonly #events: PipeEvents;
  readonly #negotiation: Negotiation;
  readonly #channel: RTCDataChannel;
  #nextLook: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  constructor(dial: Dial, events: PipeEvents) {
    this.viaTurn = dial.relayOnly;
    this.#events = events;
    this.#negotiation = new Negotiation(dial, { signal: (text) => events.signal(text), fail: () => this.#fail() });
    // Both ends make the channel themselves, which saves the round trip of announcing it.
    this.#channel = this.#negotiation.connection.createDataChannel('playmesh', {
      negotiated: true,
      id: 0,
      ordered: false,
      maxRetransmits: 0,
    });
    this.#channel.binaryType = 'arraybuffer';
    this.#channel.onopen = () => void this.#open();
    this.#channel.onclose = () => this.#fail();
    this.#channel.onmessage = ({ data }: MessageEvent<unknown>) => {
      events.datagram(data instanceof ArrayBuffer ? new Uint8Array(data) : new Uint8Array());
    };
    if (dial.role === 'offer') this.#negotiation.offer();
  }

  signal(text: string): void {
    this.#negotiation.signal(text);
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
    clearTimeout(this.#nextLook);
    this.#channel.onopen = this.#channel.onmessage = null;
    this.#negotiation.connection.close();
  }

  async #open(): Promise<void> {
    await this.#look(FIRST_LOOK_MS);
    if (!this.#closed) this.#events.open();
  }

  async #look(againInMs: number): Promise<void> {
    this.viaTurn = (await this.#negotiation.isViaTurn()) ?? this.viaTurn;
    if (this.#closed) return;
    this.#nextLook = setTimeout(() => void this.#look(Math.min(2 * againInMs, RAREST_LOOK_MS)), againInMs);
  }

  #fail(): void {
    if (this.#closed) return;
    this.close();
    this.#events.close();
  }
}
