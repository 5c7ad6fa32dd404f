// What the two ends of a stream of snapshots must agree on. docs/wire.md describes the packets.
import type { BitReader, BitWriter } from '../../wire/bits.js';

/** A row whose baseline is more snapshots old is sent in full. */
export const MAX_BASELINE_AGE = 30;
/** Enough for every baseline, and a power of two. */
export const KEPT_SNAPSHOTS = 32;

/** After a 0 bit, two bits tell these from a row with the same baselines as the one before. */
export const REBASED = 0;
export const FRESH = 1;
export const GONE = 2;
export const END = 3;

export const GAP_ORDER_BITS = 4;
export const SERIAL_BITS = 16;
/** An ack covers the newest packet and this many before it. */
export const ACK_BITS = 32;
/** Ticks and snapshots are written in Exp-Golomb code of this order. They end at 2^30: half a year at 60 Hz. */
export const TIME_ORDER = 14;

/** In the first packet of each snapshot. */
export interface Status {
  /** The client holds all that is constant, and a whole picture. */
  readonly isReady: boolean;
  /** How many of the client's commands have been played, and how many messages of news have been sent to it. */
  readonly commandsPlayed: number;
  readonly newsSent: number;
  /** The newest snapshot in which plain or custom values changed; 0 for none. */
  readonly valuesChangedAt: number;
  /** The input that came with the least time to spare since the last snapshot. */
  readonly closest: { readonly tick: number; readonly spareMs: number } | undefined;
}

export function writeStatus(writer: BitWriter, snapshot: number, status: Status): void {
  const { closest, valuesChangedAt } = status;
  writer.flag(status.isReady);
  writer.golomb(status.commandsPlayed, 0);
  writer.golomb(status.newsSent, 2);
  if (writer.flag(valuesChangedAt > 0)) writer.golomb(snapshot - valuesChangedAt, 0);
  if (!writer.flag(closest !== undefined)) return;
  writer.golomb(closest!.tick, TIME_ORDER);
  writer.signedGolomb(Math.floor(closest!.spareMs), 5);
}

export function readStatus(reader: BitReader, snapshot: number): Status {
  return {
    isReady: reader.flag(),
    commandsPlayed: reader.golomb(0),
    newsSent: reader.golomb(2),
    valuesChangedAt: reader.flag() ? snapshot - reader.golomb(0) : 0,
    closest: reader.flag() ? { tick: reader.golomb(TIME_ORDER), spareMs: reader.signedGolomb(5) } : undefined,
  };
}

export interface Acks {
  readonly newest: number;
  /** Bit n stands for the packet n + 1 before the newest. */
  readonly earlier: number;
}
