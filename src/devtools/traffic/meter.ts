// Counts the bytes of a peer's packets by channel, and reads the game's own messages again to count them by field.
import { splitBatch } from '../../link/batch.js';
import type { Frame } from '../../link/packet.js';
import type { Tap } from '../../peer/connection.js';
import type { PeerCore } from '../../peer/peer.js';
import { ByteWriter, copyOf } from '../../wire/bytes.js';
import type { Subject } from '../subjects/subject.js';
import type { Scale } from './scale.js';
import { Tally } from './tally.js';

const HEADERS = '(headers and acks)';
const FRAMING = '(ticks, checks and framing)';
export const UNREAD = '(too long or unreadable)';
/** Bounds what is held of messages that come in pieces. */
const MAX_PIECES = 256;
const MAX_UNFINISHED = 32;

export class Meter {
  readonly channels: Tally;
  readonly fields: Tally;
  readonly #peer: PeerCore;
  readonly #subject: Subject;
  readonly #unfinished = new Map<string, Map<number, Uint8Array>>();

  constructor(peer: PeerCore, subject: Subject) {
    this.#peer = peer;
    this.#subject = subject;
    this.channels = new Tally(peer.env.nowMs());
    this.fields = new Tally(peer.env.nowMs());
    peer.connections.tap = this.#tap;
  }

  close(): void {
    this.#peer.connections.tap = undefined;
  }

  readonly #tap: Tap = ({ link, peer }, isSent, packetBytes, frames) => {
    let headerBytes = packetBytes;
    for (const frame of frames) {
      const lane = link.nameOf(frame.lane, isSent) ?? '';
      const scale = this.#subject.scaleFor?.(lane);
      headerBytes -= frame.data.length;
      this.channels.add(this.#subject.channelOf?.(lane) ?? channelOf(lane), isSent, frame.data.length);
      if (typeof scale === 'string') this.fields.add(scale, isSent, frame.data.length);
      else if (scale && frame.count > MAX_PIECES) this.fields.add(UNREAD, isSent, frame.data.length);
      else if (scale) {
        const whole = frame.count === 1 ? frame.data : this.#join(`${peer} ${isSent} ${lane}`, frame);
        if (whole) this.#weigh(scale, whole, frame.batched, isSent);
      }
    }
    this.channels.add(HEADERS, isSent, headerBytes);
  };

  #weigh(scale: Exclude<Scale, string>, whole: Uint8Array, isBatch: true | undefined, isSent: boolean): void {
    let framingBytes = whole.length;
    const take = (message: Uint8Array): void => {
      for (const [field, bytes] of scale(message) ?? [[UNREAD, message.length] as const]) {
        this.fields.add(field, isSent, bytes);
        framingBytes -= bytes;
      }
    };
    if (isBatch) splitBatch(whole, take);
    else take(whole);
    this.fields.add(FRAMING, isSent, framingBytes);
  }

  /** Gives the message with its last piece. */
  #join(stream: string, { sequence, index, count, data }: Frame): Uint8Array | undefined {
    const unfinished = this.#unfinished;
    const key = `${stream} ${sequence} ${count}`;
    const pieces = (unfinished.get(key) ?? new Map<number, Uint8Array>()).set(index, copyOf(data));
    if (unfinished.set(key, pieces).size > MAX_UNFINISHED) unfinished.delete(unfinished.keys().next().value!);
    if (pieces.size < count) return undefined;
    unfinished.delete(key);
    const writer = new ByteWriter();
    for (let place = 0; place < count; place++) writer.raw(pieces.get(place)!);
    return writer.view();
  }
}

/** The game's own lanes are a sign and a name. The engine's are a word, and then ids that are of no interest here. */
function channelOf(lane: string): string {
  const kind = { '@': 'channel', '?': 'request', '!': 'request', '>': 'transfer', '<': 'transfer', '~': 'media' }[
    lane.charAt(0)
  ];
  return kind ? `${kind} ${lane.slice(1)}` : lane.split(' ')[0] || 'link';
}
