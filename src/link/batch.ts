// Small reliable messages that wait together become one message, so that they share a frame, a number and an ack.
import { ByteReader } from '../wire/bytes.js';

/** What a message takes in a batch: its length as a varint, then its bytes. */
export function batchedBytes(length: number): number {
  return length + (length < 128 ? 1 : 2);
}

/** Returns the new end of the batch, which must have room. */
export function appendToBatch(batch: Uint8Array, end: number, data: Uint8Array): number {
  const { length } = data;
  if (length >= 128) batch[end++] = 128 | (length & 127);
  batch[end++] = length < 128 ? length : length >>> 7;
  batch.set(data, end);
  return end + length;
}

/** Returns false if the batch ends within a message. Those before that one have been taken. */
export function splitBatch(batch: Uint8Array, take: (data: Uint8Array) => void): boolean {
  const reader = new ByteReader(batch);
  while (reader.remaining > 0) {
    const data = reader.bytes();
    if (!reader.failed) take(data);
  }
  return reader.finished;
}
