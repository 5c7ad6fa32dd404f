// The RTCPeerConnection that carries one pair's tracks.
//
// Only one end ever offers, so offers cannot cross. It makes slots for the other end's tracks as well as its own, and
// a track is put into a slot or taken out with no negotiation at all.
import type { Dial } from '../../base/env.js';
import { SIGNAL_KINDS } from './ice-signals.js';
import { type Kind, KINDS, type Presence, type Slots, SLOTS_PER_KIND, type Tune } from './media-types.js';
import { Negotiation, type NegotiationEvents } from './negotiation.js';

/** Enough for every slot's negotiation and for a machine with many addresses. */
const MAX_SIGNALS = 256;

export interface MediaConnectionEvents extends NegotiationEvents {
  /** It has connected, or has a new slot. */
  changed(): void;
}

export class MediaConnection {
  connected = false;
  readonly #negotiation: Negotiation;
  readonly #offers: boolean;
  #signalsLeft = MAX_SIGNALS;

  /** Throws where the page can make no more connections. */
  constructor(dial: Omit<Dial, 'transport'>, events: MediaConnectionEvents) {
    this.#offers = dial.role === 'offer';
    this.#negotiation = new Negotiation(dial, events);
    const { connection } = this.#negotiation;
    if (this.#offers) connection.onnegotiationneeded = () => this.#negotiation.offer();
    connection.ontrack = ({ transceiver }) => {
      // This comes before the answer is made, which would otherwise say that this end only receives.
      transceiver.direction = 'sendrecv';
      events.changed();
    };
    connection.addEventListener('connectionstatechange', () => {
      this.connected ||= connection.connectionState === 'connected';
      events.changed();
    });
  }

  /** Returns false for a signal that the other end had no business sending. */
  signal(text: string): boolean {
    if (text[0] === SIGNAL_KINDS[this.#offers ? 'offer' : 'answer'] || this.#signalsLeft-- <= 0) return false;
    this.#negotiation.signal(text);
    return true;
  }

  /** Puts this end's tracks into their slots, and returns those that the other end is sending. */
  update(ours: Slots, theirs: Presence, tune: Tune | undefined): MediaStreamTrack[] {
    return KINDS.flatMap((kind) => {
      const needed = Math.max(ours[kind].length, 32 - Math.clz32(theirs[kind]));
      while (this.#offers && this.#slotsOf(kind).length < needed) this.#negotiation.connection.addTransceiver(kind);
      return this.#slotsOf(kind).flatMap(({ sender, receiver }, slot) => {
        // It fails only once the connection has closed.
        sender.replaceTrack(ours[kind][slot] ?? null).catch(() => undefined);
        if (!this.connected || ((theirs[kind] >> slot) & 1) === 0) return [];
        tune?.(receiver);
        return [receiver.track];
      });
    });
  }

  close(): void {
    this.#negotiation.connection.close();
  }

  #slotsOf(kind: Kind): RTCRtpTransceiver[] {
    const all = this.#negotiation.connection.getTransceivers();
    return all.filter(({ receiver }) => receiver.track.kind === kind).slice(0, SLOTS_PER_KIND);
  }
}
