import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { Resident } from './resident.js';
import { PLAZA } from './rules/map.js';

/** Ada, and others who stand that many metres east of her. */
function among(distances, scenario) {
  return simulate({ seed: 1, network: { rttMs: 50 } }, async (sim) => {
    const residents = [];
    for (const [index, metres] of [0, ...distances].entries()) {
      const at = { x: PLAZA.x + 5 + metres, y: PLAZA.y };
      residents.push(await Resident.join(await sim.connect(), index === 0 ? 'Ada' : '', at));
    }
    await sim.sleep(3000);
    await scenario(sim, ...residents);
  });
}

test('a cloak hides from sight, and only those close by still hear its wearer', () =>
  among([5, 15], async (sim, ada, close, far) => {
    const sensesOfAda = ({ world }) => world.neighbors().find(({ x }) => x === ada.body.x)?.senses;
    expect([close, far].map(sensesOfAda)).toEqual([['sight', 'hearing'], ['sight']]);
    ada.isCloaked = true;
    await sim.sleep(500);
    expect([close, far].map(sensesOfAda)).toEqual([['hearing'], undefined]);
    ada.isCloaked = false;
    await sim.sleep(1500);
    expect(sensesOfAda(far)).toEqual(['sight']);
  }));

test('chat reaches those within earshot, under a name, and as a short plain line', () =>
  among([15, 25], async (sim, ada, near, far) => {
    ada.talk.say('  <b>Hi</b>\n all ');
    ada.talk.say('   ');
    await sim.sleep(500);
    ada.world.broadcast('say', `\u202e${'x'.repeat(5000)}`, { radius: 20 });
    ada.world.broadcast('say', { text: 'not a string' }, { radius: 20 });
    await sim.sleep(500);
    expect(near.talk.lines.map(({ name, text }) => [name, text])).toEqual([
      ['Ada', '<b>Hi</b> all'],
      ['Ada', 'x'.repeat(80)],
    ]);
    expect(far.talk.lines).toEqual([]);
  }));
