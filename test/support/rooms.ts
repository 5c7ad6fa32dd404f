// A small game for rooms, and a way to seat players in it.
import { defineGame, t } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { simulate } from 'playmesh/sim';
import { record } from './messages.js';

export const CODE = 'YARD';

/** Players walk; sparks come, drift and go while `settings.sparks` ticks last; commands are logged. */
export function yard(changes = {}) {
  return defineGame({
    name: 'yard',
    maxPlayers: 6,
    input: { dx: t.int(-1, 1), shout: t.bool },
    state: {
      clock: t.u32,
      players: t.table(6, { x: t.real(-10_000, 10_000, 16), steps: t.u32 }),
      sparks: t.table(48, { x: t.real(0, 100, 12), y: t.f32, spin: t.angle(7), heat: t.f64, lit: t.bool }),
      log: t.plain(() => []),
      level: t.constant(t.plain(() => ({ walls: [] }))),
    },
    setup({ level }, { random }) {
      level.walls.push(random(), random());
    },
    step(state, inputs, { tick, seats, joined, left, commands, settings, random, emit, end }) {
      const { players, sparks } = state;
      state.clock++;
      for (const seat of left) players.despawn(seat);
      for (const seat of joined) players.spawn(seat);
      for (const seat of seats) {
        players.x[seat] += 1.01 * inputs[seat].dx;
        if (inputs[seat].dx !== 0) players.steps[seat]++;
        if (inputs[seat].shout) emit('shout', seat);
      }
      for (const { seat, name, data } of commands) {
        state.log.push([seat, name, data]);
        if (name === 'shove') players.x[data.seat] += data.by;
        if (name === 'whisper') emit('whisper', data.text, { to: [data.to] });
        if (name === 'end') end(data);
        if (name === 'throw') throw new Error('on purpose');
      }
      if (tick >= (settings?.sparks ?? 0)) return;
      for (const id of sparks.ids()) {
        if (random() < 0.02) sparks.despawn(id);
        else if (id % 3) Object.assign(sparks.row(id), { x: 100 * random(), y: sparks.y[id] + 0.1, spin: tick / 9 });
      }
      const id = random() < 0.6 ? sparks.spawn() : -1;
      if (id >= 0) Object.assign(sparks.row(id), { heat: random(), lit: random() < 0.5 });
    },
    ...changes,
  });
}

export const inRoomSim = (options, scenario) =>
  simulate({ seed: 1, network: { rttMs: 80, jitterMs: 5 }, timeLimitMs: 900_000, ...options }, scenario);

const EVENTS = ['join', 'away', 'back', 'leave', 'host', 'end', 'error', 'close'];

/** Whatever is put in `controls` is this player's input from then on. */
function seated(peer, room, controls) {
  const seen = Object.fromEntries(EVENTS.map((name) => [name, record(room, name)]));
  return { peer, room, controls, saw: (name) => seen[name] };
}

export async function hostYard(peer, { game = yard(), plays = false, ...options } = {}) {
  const controls = {};
  const room = await hostRoom(peer, game, { code: CODE, ...(plays && { input: () => controls }), ...options });
  return seated(peer, room, controls);
}

export async function joinYard(peer, { game = yard(), ...options } = {}) {
  const controls = {};
  return seated(peer, await joinRoom(peer, game, { code: CODE, input: () => controls, ...options }), controls);
}

/** A table's rows as plain data, with each value as replication rounds it. */
export function rowsOf(game, state, field, sees = (id) => id >= 0) {
  const { columns } = game.state[field];
  const rounded = (name, id) => {
    const type = columns[name];
    return type.maxCode === undefined ? state[field][name][id] : type.fromCode(type.toCode(state[field][name][id]));
  };
  return [...state[field].ids()]
    .filter(sees)
    .map((id) => [id, state[field].generation(id), ...Object.keys(columns).map((name) => rounded(name, id))]);
}
