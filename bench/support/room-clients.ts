// The second process of `room-load`: all of its clients. It answers each message from its parent with a tally.
//
// One core cannot decode and draw 200 views, and clients that fall behind would make the host's work lighter. So only
// some keep their rows. The others drop them on arrival, and in all else are the same: the host cannot tell them apart.
import { connect, type Peer } from 'playmesh';
import { joinRoom } from 'playmesh/room';
import { Random } from '../../src/base/random.js';
import { coreOf } from '../../src/peer/peer.js';
import { readStatus, SERIAL_BITS, TIME_ORDER, writeStatus } from '../../src/room/replication/format.js';
import { BitReader, BitWriter } from '../../src/wire/bits.js';
import { herdGame, type HerdOptions } from '../../test/support/herd.js';

export interface Task {
  readonly hub: string;
  readonly code: string;
  readonly decodingCount: number;
  readonly herd: HerdOptions & { readonly maxPlayers: number };
}

export interface Tally {
  readonly snapshots: number;
  /** Undefined for a client that drops them. */
  readonly rows: number | undefined;
  readonly shots: number;
  readonly bytesReceived: number;
}

const { hub, code, herd, decodingCount } = JSON.parse(process.argv[2]!) as Task;
const game = herdGame(herd);

const writer = new BitWriter();

/** Counts the snapshots that reach a peer. Unless it `decodes`, their packets are cut off after the header. */
function tap(peer: Peer, decodes: boolean): () => number {
  const { connections } = coreOf(peer);
  const deliver = connections.deliver.bind(connections);
  let snapshots = 0;
  connections.deliver = (lane, from, packet) => {
    if (!lane.startsWith('rows ')) return deliver(lane, from, packet);
    const reader = new BitReader(packet);
    writer.reset().bits(reader.bits(SERIAL_BITS), SERIAL_BITS);
    const snapshot = reader.golomb(TIME_ORDER);
    writer.golomb(snapshot, TIME_ORDER);
    if (writer.flag(reader.flag())) {
      snapshots++;
      writeStatus(writer, snapshot, readStatus(reader, snapshot));
    }
    writer.golomb(0, 0);
    return deliver(lane, from, decodes ? packet : writer.finish());
  };
  return () => snapshots;
}

async function client(seed: number): Promise<() => Tally> {
  const random = new Random().seed(seed);
  const peer = await connect(hub);
  const decodes = seed < decodingCount;
  const snapshots = tap(peer, decodes);
  let [walk, shots] = [{ dx: 1, dy: 0 }, 0];
  const room = await joinRoom(peer, game, {
    code,
    input() {
      if (random.next() < 0.2) walk = { dx: random.below(3) - 1, dy: random.below(3) - 1 };
      if (random.next() >= 0.005) return walk;
      shots++;
      return { ...walk, fire: true, target: random.below(1000) };
    },
  });
  room.on('error', (error) => {
    console.error(error);
    process.exit(1);
  });
  return () => {
    if (peer.dropped.malformed > 0) throw new Error('A client could not read what it was sent.');
    const bytesReceived = peer.links().reduce((total, link) => total + link.bytesReceived, 0);
    return { snapshots: snapshots(), rows: decodes ? room.state.herd.count : undefined, shots, bytesReceived };
  };
}

process.on('disconnect', () => process.exit());
const tallies: (() => Tally)[] = [];
let started = 0;
// A few at a time, since this one process does the handshakes of all and must leave time to those that play.
await Promise.all(
  Array.from({ length: 4 }, async () => {
    while (started < herd.maxPlayers) tallies.push(await client(started++));
  }),
);
const answer = (): unknown => process.send!(tallies.map((tally) => tally()));
process.on('message', answer);
answer();
