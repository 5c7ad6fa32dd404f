// Turns what is due for one client into packets, within a budget. Each packet stands alone, so losing one loses only
// its own rows, and they are simply due again.
import { Queue } from '../../base/queue.js';
import { BitWriter, unwrap } from '../../wire/bits.js';
import { add, forEach } from './bitset.js';
import { ACK_BITS, type Acks, SERIAL_BITS, type Status, TIME_ORDER, writeStatus } from './format.js';
import { LOG_STRIDE, PacketLog } from './packet-log.js';
import type { Codebook } from './row-coder.js';
import { SheetView } from './sheet-view.js';

/** Leaves room for the link's own headers, so that a packet is not cut in two. */
const PACKET_BYTES = 970;
const REMEMBERED_PACKETS = 512;
/** A claim's strength, in parts up to the utmost, and its place in the list share the 53 bits of a double. */
const CLAIM_PARTS = 32;
const UTMOST = 2 ** 23 - 1;
const PLACES = 2 ** 30;

export interface PacketSink {
  /** `packet` is only lent. */
  rows(packet: Uint8Array): void;
}

/** How much a row matters to the client; 1 is usual. */
export type Weigh = (view: SheetView, id: number) => number;

export class Encoder {
  readonly views: readonly SheetView[];
  readonly #writer = new BitWriter();
  readonly #sent = new Queue<PacketLog>();
  /** Those that are done with, to be used again. */
  readonly #spares: PacketLog[] = [];
  #nextSerial = 0;

  constructor(codebooks: readonly Codebook[]) {
    this.views = codebooks.map((codebook) => new SheetView(codebook));
  }

  /**
   * Drops due rows until the rest fit. A row's claim is its weight times how long it has waited, so the weighty go most
   * often and none starves. Returns whether any was dropped.
   */
  trim(budgetBytes: number, weigh: Weigh): boolean {
    let bytes = 0;
    for (const view of this.views) bytes += view.dueCount * view.rowBytes;
    if (bytes <= budgetBytes) return false;
    const claims = new Float64Array(this.views.reduce((sum, { dueCount }) => sum + dueCount, 0));
    const views: SheetView[] = [];
    const ids: number[] = [];
    // A claim and its place are one number, since sorting numbers is many times as fast as sorting objects.
    for (const view of this.views) {
      if (view.dueCount === 0) continue;
      forEach(view.due, (id) => {
        const parts = Math.ceil(CLAIM_PARTS * weigh(view, id) * ++view.waits[id]!);
        const strength = parts === Infinity ? UTMOST : Math.min(UTMOST - 1, parts);
        claims[ids.length] = (UTMOST - strength) * PLACES + ids.length;
        views.push(view);
        ids.push(id);
      });
      view.due.fill(0);
      view.dueCount = 0;
    }
    // Whatever the budget, the strongest claim is met, and so is what prediction rests on.
    let leftBytes = budgetBytes;
    let hasChosen = false;
    for (const claim of claims.sort()) {
      const place = claim & (PLACES - 1);
      const view = views[place]!;
      const id = ids[place]!;
      if ((leftBytes -= view.rowBytes) < 0 && hasChosen) break;
      hasChosen = claim >= PLACES;
      add(view.due, id);
      view.dueCount++;
      view.waits[id] = 0;
    }
    return true;
  }

  /** Returns the bytes in all. */
  write(snapshot: number, status: Status, sink: PacketSink): number {
    const writer = this.#writer;
    let totalBytes = 0;
    let log = this.#begin(snapshot, status);
    for (let sheet = 0, nextSheet = 0; sheet < this.views.length; sheet++) {
      const view = this.views[sheet]!;
      for (let isFirst = true; view.dueCount > 0; isFirst = false) {
        if (!isFirst || writer.length > PACKET_BYTES - 100) {
          totalBytes += this.#finish(sink);
          log = this.#begin(snapshot, undefined);
          nextSheet = 0;
        }
        writer.golomb(sheet - nextSheet + 1, 0);
        nextSheet = sheet + 1;
        log.beginSheet(sheet);
        view.write(writer, snapshot, PACKET_BYTES, log);
      }
    }
    return totalBytes + this.#finish(sink);
  }

  acknowledge({ newest, earlier }: Acks): void {
    const newestSerial = unwrap(newest, SERIAL_BITS, this.#nextSerial - 1);
    // Oldest first, so that each row ends with its newest two.
    while ((this.#sent.at(0)?.serial ?? Infinity) <= newestSerial) {
      const packet = this.#sent.shift()!;
      const { serial, snapshot, words, length } = packet;
      const age = newestSerial - serial;
      this.#spares.push(packet);
      if (age > ACK_BITS || (age > 0 && !((earlier >>> (age - 1)) & 1))) continue;
      for (let at = 0; at < length; at = words[at + 1]!)
        this.views[words[at]!]!.acknowledge(snapshot, words, at + LOG_STRIDE, words[at + 1]!);
    }
  }

  #begin(snapshot: number, status: Status | undefined): PacketLog {
    const reused = this.#sent.length < REMEMBERED_PACKETS ? this.#spares.pop() : this.#sent.shift();
    const packet = reused ?? new PacketLog();
    packet.serial = this.#nextSerial++;
    packet.snapshot = snapshot;
    packet.length = 0;
    this.#sent.push(packet);
    const writer = this.#writer.reset();
    writer.bits(packet.serial, SERIAL_BITS);
    writer.golomb(snapshot, TIME_ORDER);
    if (writer.flag(status !== undefined)) writeStatus(writer, snapshot, status!);
    return packet;
  }

  #finish(sink: PacketSink): number {
    this.#writer.golomb(0, 0);
    const packet = this.#writer.finish();
    sink.rows(packet);
    return packet.length;
  }
}
