// Effects happen once, however often their tick is recomputed.
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { players, scripted } from '../support/tally.js';

function listen(match) {
  const heard = { effect: [], effectConfirmed: [], effectCancelled: [] };
  for (const name of Object.keys(heard))
    match.on(name, (effect) => heard[name].push({ ...effect, early: effect.tick >= match.confirmedTicks }));
  return heard;
}
const ids = (effects) => effects.map(({ id }) => id).sort();

test('each effect comes once and early, and is then confirmed or cancelled', () =>
  simulate({ seed: 1, network: { rttMs: 150, jitterMs: 20, loss: 0.05 } }, async (sim) => {
    const also = (_state, inputs, { tick, emit, end }) => {
      for (const seat of [0, 1]) if (inputs[seat].fire) emit('shot', { seat });
      if (tick === 50) for (const twin of [1, 2]) emit('twin', twin > 0);
      if (tick === 60) emit('secret', undefined, { to: [1] });
      if (tick === 300) end();
    };
    const group = await players(sim, 2, { game: () => ({ also }), options: () => ({ inputDelay: 0 }) });
    const heard = group.map(({ match }) => listen(match));
    await sim.sleep(7000);
    const shots = Array.from({ length: 301 }, (_, tick) =>
      [0, 1].filter((seat) => scripted(seat)(tick).fire).map((seat) => [tick, seat]),
    ).flat();
    heard.forEach(({ effect, effectConfirmed, effectCancelled }, seat) => {
      const named = (name) => effectConfirmed.filter((each) => each.name === name);
      expect(new Set(ids(effect)).size).toBe(effect.length);
      expect(ids([...effectConfirmed, ...effectCancelled])).toEqual(ids(effect));
      expect(named('shot').map(({ tick, data }) => [tick, data.seat])).toEqual(expect.arrayContaining(shots));
      expect([named('shot').length, named('twin').length, named('secret').length]).toEqual([shots.length, 2, seat]);
      expect(effect.every(({ early }) => early)).toBe(true);
      expect(new Set(effectCancelled.map(({ data }) => data.seat))).toEqual(new Set([1 - seat]));
    });
    expect(ids(heard[1].effectConfirmed)).toEqual(expect.arrayContaining(ids(heard[0].effectConfirmed)));
  }));
