// Encrypts what one link sends, and opens what it receives at most once. A sealed datagram is a counter, which is the
// nonce, and then the ciphertext with its tag.
import type { DropReason } from '../base/drops.js';
import { TAG_BYTES } from '../base/env.js';
import { type Ciphers, nonceOf } from '../identity/noise.js';
import { ReplayWindow } from '../link/replay-window.js';
import { ByteReader, ByteWriter } from '../wire/bytes.js';

/**
 * Probes have the odd counters and a window of their own. On a slow spare path they arrive thousands of packets late,
 * and would otherwise be taken for replays.
 */
export type Stream = typeof PACKETS | typeof PROBES;
export const PACKETS = 0;
export const PROBES = 1;

/** Written anew for each packet. */
const nonce = /* @__PURE__ */ nonceOf(0);

export class Seal {
  /** What sealing added to the last packet, which grows with the counter. */
  overheadBytes = 1 + TAG_BYTES;
  readonly #ciphers: Ciphers;
  readonly #sent: [number, number];
  readonly #seen = [new ReplayWindow(1024), new ReplayWindow(256)];

  /** Counters would take centuries to reach 2^53, so none is ever used twice. */
  constructor(ciphers: Ciphers, firstNumber = 0) {
    this.#ciphers = ciphers;
    this.#sent = [firstNumber, firstNumber];
  }

  /** The result is a view of `writer`. */
  close(plain: Uint8Array, stream: Stream, writer = new ByteWriter()): Uint8Array {
    const counter = 2 * this.#sent[stream]++ + stream;
    writer.length = 0;
    writer.varint(counter);
    writer.raw(this.#ciphers.sending.seal(nonceOf(counter, nonce), plain));
    if (stream === PACKETS) this.overheadBytes = writer.length - plain.length;
    return writer.view();
  }

  open(sealed: Uint8Array): Uint8Array | DropReason {
    const reader = new ByteReader(sealed);
    const counter = reader.varint();
    if (reader.failed) return 'malformed';
    const seen = this.#seen[counter % 2]!;
    const number = Math.floor(counter / 2);
    if (!seen.isNew(number)) return 'duplicate';
    const plain = this.#ciphers.receiving.open(nonceOf(counter, nonce), reader.raw(reader.remaining));
    if (plain === undefined) return 'forged';
    seen.add(number);
    return plain;
  }
}
