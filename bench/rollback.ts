// What rollback costs beyond the game's own `step`, against rollback-netcode, and whether an hour of it leaks.
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { asPlayerId, asTick, type Game as RivalGame, RollbackEngine } from 'rollback-netcode';
import { Stage } from '../src/sync/stage.js';
import { newStint } from '../src/sync/stint.js';
import { encodeValue } from '../src/wire/value.js';
import { liveBytes, race, timeMs } from './support/measure.js';
import type { Figure, Report, Setting } from './support/report.js';
import { type Columns, fillColumns, moveColumns, swarmGame } from './support/swarm.js';

const DEPTH_TICKS = 8;
const ENTITY_BYTES = 36;

/** Differs from the tick before, so that every guess is wrong. */
const buttonsAt = (tick: number): number => 1 + (tick % 1000);

/** Times frames, less the time inside `step`, and checks that each one did the work that it should. */
class FrameTimer {
  #stepMs = 0;
  #steps = 0;

  readonly move = (columns: Columns, push: number): void => {
    const startMs = performance.now();
    moveColumns(columns, push);
    this.#stepMs += performance.now() - startMs;
    this.#steps++;
  };

  overheadOf(frame: (tick: number) => void): () => number {
    let tick = 0;
    while (tick < 3 * DEPTH_TICKS) frame(tick++);
    return () => {
      this.#stepMs = this.#steps = 0;
      const startMs = performance.now();
      frame(tick++);
      const frameMs = performance.now() - startMs;
      if (this.#steps !== DEPTH_TICKS + 1) throw new Error(`A frame ran ${this.#steps} steps.`);
      return frameMs - this.#stepMs;
    };
  }
}

function playmesh(count: number): () => number {
  const timer = new FrameTimer();
  const game = swarmGame(count, timer.move);
  const nothing = encodeValue(undefined, 'nothing');
  const founders = [0, 1].map((seat) => newStint({ id: seat, peer: String(seat), profile: nothing }, [seat]));
  const premise = { seed: 1, seats: [0, 1], settings: nothing, holdTicks: 0, lateJoin: false };
  const stage = new Stage(game, premise, founders, console.error);
  const { schema, stints } = stage.log;
  const press = (seat: number, tick: number): void => {
    stints[seat]!.logs[0]!.append(schema.sample({ buttons: buttonsAt(tick) }, 0, schema.neutral));
  };
  return timer.overheadOf((tick) => {
    press(0, tick);
    if (tick >= DEPTH_TICKS) press(1, tick - DEPTH_TICKS);
    stage.advance(tick + 1);
    stage.announcer.flush();
  });
}

/** It runs the same step on the same columns, reuses its buffer, and hashes the words that it has just written. */
function rivalGame(count: number, timer: FrameTimer): RivalGame {
  const doubles = (): Float64Array => new Float64Array(count);
  const columns = { x: doubles(), y: doubles(), vx: doubles(), vy: doubles(), bounces: new Int32Array(count) };
  const bytes = new Uint8Array(count * ENTITY_BYTES);
  fillColumns(columns);
  return {
    step(inputs) {
      let push = 0;
      for (const input of inputs.values()) push += (input[0] ?? 0) + 256 * (input[1] ?? 0);
      timer.move(columns, push);
    },
    serialize() {
      const { x, y, vx, vy, bounces } = columns;
      const view = new DataView(bytes.buffer);
      for (let id = 0, at = 0; id < count; id++, at += ENTITY_BYTES) {
        view.setFloat64(at, x[id]!, true);
        view.setFloat64(at + 8, y[id]!, true);
        view.setFloat64(at + 16, vx[id]!, true);
        view.setFloat64(at + 24, vy[id]!, true);
        view.setInt32(at + 32, bounces[id]!, true);
      }
      return bytes;
    },
    deserialize(saved) {
      const { x, y, vx, vy, bounces } = columns;
      const view = new DataView(saved.buffer, saved.byteOffset);
      for (let id = 0, at = 0; id < count; id++, at += ENTITY_BYTES) {
        x[id] = view.getFloat64(at, true);
        y[id] = view.getFloat64(at + 8, true);
        vx[id] = view.getFloat64(at + 16, true);
        vy[id] = view.getFloat64(at + 24, true);
        bounces[id] = view.getInt32(at + 32, true);
      }
    },
    hash() {
      const words = new Int32Array(bytes.buffer);
      let hash = 0x811c9dc5 | 0;
      for (let index = 0; index < words.length; index++) hash = Math.imul(hash ^ words[index]!, 0x01000193);
      return hash >>> 0;
    },
  };
}

function rival(count: number): () => number {
  const timer = new FrameTimer();
  const [local, remote] = [asPlayerId('local'), asPlayerId('remote')];
  const engine = new RollbackEngine({
    game: rivalGame(count, timer),
    localPlayerId: local,
    snapshotHistorySize: DEPTH_TICKS + 2,
  });
  engine.addPlayer(remote, asTick(0));
  const inputAt = (tick: number): Uint8Array => Uint8Array.of(buttonsAt(tick), buttonsAt(tick) >> 8);
  return timer.overheadOf((tick) => {
    engine.setLocalInput(asTick(tick), inputAt(tick));
    if (tick >= DEPTH_TICKS) engine.receiveRemoteInput(remote, asTick(tick - DEPTH_TICKS), inputAt(tick - DEPTH_TICKS));
    engine.tick();
  });
}

function oneCopy(count: number): () => number {
  const [from, to] = [new Uint8Array(count * ENTITY_BYTES).fill(1), new Uint8Array(count * ENTITY_BYTES)];
  const copies = 16;
  return () =>
    timeMs(() => {
      for (let copy = 0; copy < copies; copy++) to.set(from);
    }) / copies;
}

/** From the tenth minute, by when the compiler has finished, to the seventieth. */
function heapGrowthBytes({ progress }: Setting): Promise<number> {
  return simulate({ seed: 1, network: { rttMs: 200, jitterMs: 10, loss: 0.02 } }, async (sim) => {
    const peers = [await sim.connect(), await sim.connect()];
    const options = { code: 'HOUR', input: (tick: number) => ({ buttons: buttonsAt(tick) }) };
    const matches = await Promise.all(peers.map((peer) => joinMatch(peer, swarmGame(1000), options)));
    let before = 0;
    for (let minute = 0; minute < 70; minute++) {
      if (minute === 10) before = liveBytes();
      progress('an hour of play', minute, 70);
      await sim.sleep(60_000);
    }
    const growth = liveBytes() - before;
    if (matches.some((match) => match.confirmedTicks < 69 * 3600)) throw new Error('The match did not last the hour.');
    return growth;
  });
}

export async function rollback(setting: Setting): Promise<Report> {
  const figures = [1000, 10_000].flatMap((count): Figure[] => {
    const cost = race({ playmesh: playmesh(count), rival: rival(count), copy: oneCopy(count) });
    return [
      { name: `${count} entities: playmesh's overhead`, value: cost.playmesh, unit: 'µs a frame' },
      { name: `${count} entities: the same, in copies of the state`, value: cost.playmesh / cost.copy, unit: 'copies' },
      { name: `${count} entities: rollback-netcode's overhead`, value: cost.rival, unit: 'µs a frame' },
      { name: `${count} entities: playmesh's share of that`, value: cost.playmesh / cost.rival, unit: '', atMost: 0.1 },
    ];
  });
  // One leaked word for each tick of each player would be 3,400 KB.
  figures.push({
    name: 'heap growth in an hour',
    value: (await heapGrowthBytes(setting)) / 1000,
    unit: 'KB',
    atMost: 200,
  });
  return {
    figures,
    notes: ['Each frame rolls back 8 ticks, and confirms and hashes one. Both engines are timed without a network.'],
  };
}
