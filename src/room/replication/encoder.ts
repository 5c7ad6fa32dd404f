// Turns what is due for one client into packets, within a budget. Each packet stands alone, so losing one loses only
// its own rows, and they are simply due again.
import { BitWriter, unwrap } from '../../wire/bits.js';
import { ACK_BITS, type Acks, SERIAL_BITS, type Status, TIME_ORDER, writeStatus } from './format.js';
import type { History } from './history.js';
import { SheetView } from './sheet-view.js';

/** Leaves room for the link's own headers, so that a packet is not cut in two. */
const PACKET_BYTES = 970;
const REMEMBERED_PACKETS = 512;

interface SentPacket {
  readonly serial: number;
  readonly snapshot: number;
  readonly runs: { view: SheetView; entries: Int32Array }[];
}

/** How much a row matters to the client; 1 is usual. */
export type Weigh = (view: SheetView, id: number) => number;

export class Encoder {
  readonly views: readonly SheetView[];
  readonly #writer = new BitWriter();
  readonly #sent = new Map<number, SentPacket>();
  #nextSerial = 0;

  constructor(histories: readonly History[]) {
    this.views = histories.map((history) => new SheetView(history));
  }

  /**
   * Drops due rows until the rest fit. A row's claim is its weight times how long it has waited, so the weighty go most
   * often and none starves. Returns whether any was dropped.
   */
  trim(snapshot: number, budgetBytes: number, weigh: Weigh): boolean {
    let bytes = 0;
    for (const view of this.views) bytes += view.dueCount * view.rowBytes;
    if (bytes <= budgetBytes) return false;
    const claims = this.views.flatMap((view) =>
      Array.from(view.due.subarray(0, view.dueCount), (entry) => {
        const weight = weigh(view, entry < 0 ? ~entry : entry);
        return { view, entry, claim: weight * view.waitOf(entry, snapshot) };
      }),
    );
    for (const view of this.views) view.dueCount = 0;
    // Whatever the budget, the strongest claim is met, and so is what prediction rests on.
    let leftBytes = budgetBytes;
    let hasChosen = false;
    for (const { view, entry, claim } of claims.sort((a, b) => (a.claim === b.claim ? 0 : b.claim - a.claim))) {
      if ((leftBytes -= view.rowBytes) < 0 && hasChosen) break;
      hasChosen = claim < Infinity;
      view.due[view.dueCount++] = entry;
    }
    const idOf = (entry: number): number => (entry < 0 ? ~entry : entry);
    for (const { due, dueCount } of this.views) due.subarray(0, dueCount).sort((a, b) => idOf(a) - idOf(b));
    return true;
  }

  /** `send` is only lent each packet. Returns the bytes in all. */
  write(snapshot: number, status: Status, send: (packet: Uint8Array) => void): number {
    const writer = this.#writer;
    let totalBytes = 0;
    let packet = this.#begin(snapshot, status);
    let nextSheet = 0;
    const flush = (): void => {
      writer.golomb(0, 0);
      const bytes = writer.finish();
      totalBytes += bytes.length;
      send(bytes);
    };
    this.views.forEach((view, sheet) => {
      for (let from = 0; from < view.dueCount;) {
        if (from > 0 || writer.length > PACKET_BYTES - 100) {
          flush();
          packet = this.#begin(snapshot, undefined);
          nextSheet = 0;
        }
        writer.golomb(sheet - nextSheet + 1, 0);
        nextSheet = sheet + 1;
        const to = view.write(writer, snapshot, from, PACKET_BYTES);
        packet.runs.push({ view, entries: view.due.slice(from, to) });
        from = to;
      }
    });
    flush();
    return totalBytes;
  }

  acknowledge({ newest, earlier }: Acks): void {
    const newestSerial = unwrap(newest, SERIAL_BITS, this.#nextSerial - 1);
    // Oldest first, so that each row ends with its newest two.
    for (const packet of this.#sent.values()) {
      const age = newestSerial - packet.serial;
      if (age < 0) break;
      this.#sent.delete(packet.serial);
      if (age > ACK_BITS || (age > 0 && !((earlier >>> (age - 1)) & 1))) continue;
      for (const { view, entries } of packet.runs) view.acknowledge(packet.snapshot, entries);
    }
  }

  #begin(snapshot: number, status: Status | undefined): SentPacket {
    const packet = { serial: this.#nextSerial++, snapshot, runs: [] };
    this.#sent.set(packet.serial, packet);
    this.#sent.delete(packet.serial - REMEMBERED_PACKETS);
    const writer = this.#writer.reset();
    writer.bits(packet.serial, SERIAL_BITS);
    writer.golomb(snapshot, TIME_ORDER);
    if (writer.flag(status !== undefined)) writeStatus(writer, snapshot, status!);
    return packet;
  }
}
