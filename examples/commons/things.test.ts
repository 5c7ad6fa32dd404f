import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { Resident } from './resident.js';
import { BLOCK, PLAZA } from './rules/map.js';
import { centreOf, goldIn } from './rules/things.js';
import { Things } from './things.js';

const CHEST = { x: PLAZA.x + 13, y: PLAZA.y };

function among(count, scenario) {
  return simulate({ seed: 1, network: { rttMs: 50, jitterMs: 5 } }, async (sim) => {
    const players = [];
    for (let index = 0; index < count; index++) {
      const peer = await sim.connect();
      const resident = await Resident.join(peer, '', { x: PLAZA.x + 19 + index, y: PLAZA.y });
      const player = { resident, things: await Things.open(peer, resident), news: [] };
      player.things.tell = (news) => player.news.push(news);
      players.push(player);
    }
    const play = async (seconds, stick = { x: 0, y: 0 }) => {
      for (let frame = 0; frame < 10 * seconds; frame++) {
        players[0].resident.body.advance(stick, 0.1);
        for (const { resident } of players) resident.publish();
        for (const { things } of players) things.update();
        await sim.sleep(100);
      }
    };
    await play(4);
    await scenario({ sim, play }, ...players);
  });
}

const seen = ({ things }, kind) => things.objects.list().filter((object) => object.kind === kind);

test('of six who reach a chest at once, exactly one gets its gold, and it fills again', () =>
  among(6, async ({ play }, ...players) => {
    const goldOf = (player) => goldIn(seen(player, 'chest').find(({ x }) => x === CHEST.x));
    const gold = goldOf(players[0]);
    for (const { resident } of players) resident.teleport(CHEST);
    await play(4);
    expect(players.map(({ things }) => things.gold).sort()).toEqual([0, 0, 0, 0, 0, gold]);
    expect(players.flatMap(({ news }) => news).sort()).toEqual([
      ...Array(5).fill('Someone was quicker.'),
      `You found ${gold} gold!`,
    ]);
    expect(players.map(goldOf)).toEqual(players.map(() => 0));
    for (const [index, { resident }] of players.entries()) resident.teleport({ x: CHEST.x + 5 + index, y: CHEST.y });
    await play(20);
    expect(Math.min(...players.map(goldOf))).toBeGreaterThan(0);
  }));

test('a block stands for everyone, stops a jelly, and can be taken away', () =>
  among(2, async ({ play }, ada, bob) => {
    const at = centreOf(ada.things.aim);
    await ada.things.build();
    await play(2, { x: 1, y: 0 });
    expect(seen(bob, 'block')).toMatchObject([{ ...at, data: { flavor: ada.resident.flavor } }]);
    expect(ada.resident.body.x).toBeLessThan(at.x - BLOCK / 2);
    await ada.things.build();
    await play(2, { x: 1, y: 0 });
    expect([seen(bob, 'block'), ada.resident.body.x > at.x]).toEqual([[], true]);
  }));

test('bunnies wander, also when the nearest player is a bot, which has no store', () =>
  among(1, async ({ sim, play }, ada) => {
    await Resident.join(await sim.connect(), 'Bot', { x: PLAZA.x + 3, y: PLAZA.y });
    await play(2);
    const before = seen(ada, 'bunny');
    await play(10);
    const hasMoved = ({ id, x }) => seen(ada, 'bunny').find((bunny) => bunny.id === id)?.x !== x;
    expect(before.length).toBeGreaterThan(2);
    expect(before.map(hasMoved)).not.toContain(false);
  }));
