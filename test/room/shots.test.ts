// A client's prediction of its own shots, which it replays at every snapshot.
import { expect, test } from 'vitest';
import { record } from '../support/messages.js';
import { hostYard, inRoomSim, joinYard, yard } from '../support/rooms.js';

test('a replayed tick sees the others where it first saw them', () =>
  inRoomSim({ network: { rttMs: 150 } }, async (sim) => {
    const sightings = new Map();
    const game = (isClient) =>
      yard({
        step(state, inputs, context) {
          yard().step(state, inputs, context);
          if (!inputs[1].shout) return;
          const x = context.seenBy(1, state.players).x[0];
          if (isClient) sightings.set(context.tick, [...(sightings.get(context.tick) ?? []), x]);
          context.emit('spotted', Math.round(x / 20));
        },
      });
    const host = await hostYard(await sim.connect(), { game: game(false), plays: true });
    const { room, controls } = await joinYard(await sim.connect(), { game: game(true), standby: false });
    host.controls.dx = 1;
    await sim.sleep(2000);
    const effects = record(room, 'effect');
    controls.shout = true;
    await sim.sleep(100);
    controls.shout = false;
    await sim.sleep(1000);

    expect(sightings.size).toBeGreaterThan(4);
    for (const seen of sightings.values()) expect([seen.length > 1, new Set(seen).size]).toEqual([true, 1]);
    expect(effects.filter(({ name }) => name === 'spotted')).toHaveLength(sightings.size);
  }));
