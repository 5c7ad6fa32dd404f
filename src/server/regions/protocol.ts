// The messages between the servers of one partitioned world. docs/wire.md describes them.
import { doorLane, Charter, MAX_SEATS, seat, seated } from '../../room/protocol.js';
import { f64, hex, list, oneOf, optional, struct, text, u32, type ValueOf, varint } from '../../wire/codec.js';
import { peerId, Term } from '../../wire/hub-protocol.js';

/** As many as the hub names to a player who looks for the world. */
export const MAX_REGIONS = 16;

export const Hello = struct({
  region: varint(MAX_REGIONS - 1),
  /** The game's, and the number of regions. */
  terms: list(Term, 16),
  /** Random for each start of a server. */
  run: hex(8),
  proof: hex(32),
  /** 'late' answers that the world is under way, with another run in the caller's place. */
  kind: oneOf('call', 'answer', 'late'),
  /** From region 0. */
  world: optional(struct({ charter: Charter, seed: varint() })),
});
export type Hello = ValueOf<typeof Hello>;

const rowName = { field: text(1024), id: varint(), generation: varint(2 ** 32 - 1) };
const Row = struct({ ...rowName, values: list(f64, Infinity) });
export type Row = ValueOf<typeof Row>;

const Traveller = struct({ ...seated, nextCommand: varint() });
export type Traveller = ValueOf<typeof Traveller>;

/** All that one region hands to another after one tick. Serials count from 0, and outlast links. */
export const Parcel = struct({
  serial: varint(),
  rows: list(Row, Infinity),
  travellers: list(Traveller, MAX_SEATS),
  seatTables: list(text(1024), Infinity),
  /** These ids and seats were the receiver's to give, and are free again. */
  freedRows: list(struct(rowName), Infinity),
  freedSeats: list(seat, MAX_SEATS),
});
export type Parcel = ValueOf<typeof Parcel>;

/** Sent often, and only the latest counts. */
export const Receipt = struct({
  parcels: varint(),
  ghosts: optional(struct({ newest: varint(), earlier: u32 })),
  /** Players who are near the border, so that a link to them can be ready. */
  comers: list(peerId, 32),
});
export type Receipt = ValueOf<typeof Receipt>;

export function regionLane(kind: 'hello' | 'parcels' | 'receipts' | 'ghosts', code: string, from?: number): string {
  return `${kind} ${from ?? ''} ${doorLane(code)}`;
}

/** Where the hub lists a region for the other servers. */
export function regionCode(code: string, region: number): string {
  return `region ${region} of ${doorLane(code)}`;
}
