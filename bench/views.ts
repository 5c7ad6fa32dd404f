// Visibility and encoding for a hundred clients, against @colyseus/schema.
import { Encoder, schema, StateView, t } from '@colyseus/schema';
import { Feed, type FeedOutlet } from '../src/room/host/feed.js';
import { Grid } from '../src/room/host/grid.js';
import { Outlook } from '../src/room/host/outlook.js';
import { Simulation } from '../src/room/host/simulation.js';
import { bitsetFor, forEach, has } from '../src/room/replication/bitset.js';
import { Replica } from '../src/room/replication/replica.js';
import { encodeValue } from '../src/wire/value.js';
import { type HerdOptions, herdGame } from '../test/support/herd.js';
import { quantile, race, timeMs } from './support/measure.js';
import type { Report } from './support/report.js';

const VIEWS = 100;
const COUNT = 1000;
const SIDE = 4096;
const RADIUS = 720;
/** As at a round trip of 100 ms. */
const ACK_SNAPSHOTS = 3;
const NO_TURN = { changes: [], moves: [], commands: [] };
const STATUS = { commandsPlayed: 0, newsSent: 0, closest: undefined };

interface Contestant {
  /** One tick; gives what its visibility and encoding took. */
  readonly tick: () => number;
  readonly counts: { bytes: number; ticks: number };
  /** How many entities the first client has. */
  readonly seen: () => number;
}

type Herd = Record<'x' | 'y' | 'angle' | 'health' | 'animation', Float64Array>;

function herd(options: HerdOptions): Simulation {
  const settings = encodeValue(undefined, 'settings');
  const limits = { bytesPerSecond: 256 * 1024, maxRewindMs: 1000, holdSeatMs: 0, outlivesHost: false };
  const game = herdGame({ maxPlayers: VIEWS, viewRadius: RADIUS, ...options });
  return new Simulation(game, { charter: { id: '', settings, stride: 1, ...limits }, seed: 1, seats: [] });
}

/** Rounding the state, and taking in the clients' acks, count too. */
function playmesh(options: HerdOptions): Contestant {
  const simulation = herd(options);
  const outlook = new Outlook(simulation);
  const counts = { bytes: 0, ticks: 0 };
  const replica = new Replica(simulation.histories.map(({ sheet }) => sheet));
  const undecoded: Uint8Array[] = [];
  const clients = Array.from({ length: VIEWS }, (_, seat) => {
    const client = { feed: new Feed(simulation, outlook, { seat, predicts: false }), packets: 0, sent: [] as number[] };
    const outlet: FeedOutlet = {
      unsentBytes: 0,
      bundle: () => undefined,
      rows(packet) {
        client.packets++;
        counts.bytes += packet.length;
        if (seat === 0) undecoded.push(packet.slice());
      },
    };
    return Object.assign(client, { outlet });
  });
  const capture = simulation.capture.bind(simulation);
  simulation.capture = () => undefined;
  function tick(): number {
    simulation.advance(NO_TURN);
    counts.ticks++;
    const tookMs = timeMs(() => {
      capture();
      outlook.update();
      for (const client of clients) {
        const { feed, sent, outlet } = client;
        if (sent.length >= ACK_SNAPSHOTS) feed.acknowledge({ newest: sent.shift()! & 0xffff, earlier: -1 }, [0, 0]);
        feed.send(outlet, STATUS);
        sent.push(client.packets - 1);
      }
    });
    if (undecoded.splice(0).some((packet) => replica.receive(packet) === 'malformed'))
      throw new Error('A packet was bad.');
    replica.forget(replica.snapshot);
    return tookMs;
  }
  const sheet = replica.sheets.findIndex(({ kind, field }) => kind === 'table' && field === 'herd');
  return { tick, counts, seen: () => replica.tracks[sheet]!.size };
}

/**
 * It is given playmesh's own grid, and only changes of visibility. Its setters round the state and find what has
 * changed, as playmesh's capture does, so both are timed.
 */
function colyseus(): Contestant & { readonly settersShare: () => number } {
  const position = () => t.quantized({ min: 0, max: SIDE, bits: 16 }); // eslint-disable-line @typescript-eslint/explicit-function-return-type
  const Entity = schema(
    { x: position(), y: position(), angle: t.angle({ bits: 8 }), health: t.uint8(), animation: t.uint8() },
    'Entity',
  );
  const State = schema({ herd: t.map(Entity).view() }, 'State');
  Encoder.BUFFER_SIZE = 1024 * 1024;
  const simulation = herd({});
  simulation.capture = () => undefined;
  const rows = simulation.state.values.herd as Herd;
  const state = new State();
  const encoder = new Encoder(state);
  const ids = Int32Array.from({ length: COUNT }, (_, id) => id);
  const entities = Array.from(ids, () => new Entity());
  entities.forEach((entity, id) => state.herd.set(String(id), entity));
  const clients = Array.from({ length: VIEWS }, () => ({ view: new StateView(), seen: bitsetFor(COUNT) }));
  const [grid, sensed] = [new Grid(), bitsetFor(COUNT)];
  const counts = { bytes: 0, ticks: 0 };
  const settersShares: number[] = [];
  function assign(): void {
    for (let id = 0; id < COUNT; id++) {
      const entity = entities[id]!;
      entity.x = rows.x[id]!;
      entity.y = rows.y[id]!;
      entity.angle = rows.angle[id]!;
      entity.health = rows.health[id]!;
      entity.animation = rows.animation[id]!;
    }
  }
  function tick(): number {
    simulation.advance(NO_TURN);
    counts.ticks++;
    const settersMs = timeMs(assign);
    const restMs = timeMs(() => {
      grid.fill(ids, COUNT, rows.x, rows.y);
      clients.forEach(({ view, seen }, seat) => {
        const reach = {
          x: rows.x[seat]!,
          y: rows.y[seat]!,
          nimbus: RADIUS,
          near: -1,
          isSquare: true,
          auras: undefined,
        };
        grid.query(reach, sensed.fill(0), undefined);
        for (let word = 0; word < seen.length; word++) seen[word]! ^= sensed[word]!;
        forEach(seen, (id) => (has(sensed, id) ? view.add(entities[id]!) : view.remove(entities[id]!)));
        seen.set(sensed);
      });
      const iterator = { offset: 0 };
      encoder.encode(iterator);
      const sharedOffset = iterator.offset;
      for (const { view } of clients) counts.bytes += encoder.encodeView(view, sharedOffset, iterator).length;
      encoder.discardChanges();
    });
    settersShares.push(settersMs / (settersMs + restMs));
    return settersMs + restMs;
  }
  const seen = (): number => entities.filter((entity) => clients[0]!.view.has(entity)).length;
  return { tick, counts, seen, settersShare: () => quantile(settersShares, 0.5) };
}

export function views(): Report {
  const contestants = {
    rival: colyseus(),
    own: playmesh({ near: 1 }),
    usual: playmesh({}),
    large: playmesh({ near: 1, count: 10 * COUNT, side: SIDE * Math.sqrt(10) }),
  };
  const { rival, own } = contestants;
  for (let tick = 0; tick < 50; tick++) for (const each of [rival, own]) each.tick();
  if (rival.seen() !== own.seen() || own.seen() < 20)
    throw new Error(`The views differ: ${rival.seen()} and ${own.seen()}.`);
  const micros = race(
    { rival: rival.tick, own: own.tick, usual: contestants.usual.tick, large: contestants.large.tick },
    31,
    40,
  );
  const bytesOf = ({ counts }: Contestant): number => counts.bytes / counts.ticks / VIEWS;
  return {
    figures: [
      { name: '@colyseus/schema', value: micros.rival / 1000, unit: 'ms a tick' },
      { name: 'of that, in its setters', value: 100 * rival.settersShare(), unit: '%' },
      { name: 'playmesh', value: micros.own / 1000, unit: 'ms a tick' },
      { name: "playmesh, as a share of the rival's", value: micros.own / micros.rival, unit: 'times', atMost: 0.25 },
      { name: 'with far rows sent half as often', value: micros.usual / micros.rival, unit: 'times', atMost: 0.25 },
      { name: 'ten times the entities and area', value: micros.large / micros.own, unit: 'times as much', atMost: 3 },
      { name: '@colyseus/schema: each view', value: bytesOf(rival), unit: 'bytes a tick' },
      { name: 'playmesh: each view', value: bytesOf(own), unit: 'bytes a tick' },
    ],
    notes: [`${VIEWS} views of the herd. Unless it says otherwise, both send every row in view at every tick.`],
  };
}
