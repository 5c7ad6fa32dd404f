// The ranked mode: it is recorded, waits longer for the silent, and never takes another's state.
import { expect, test } from 'vitest';
import { joinMatch } from 'playmesh/match';
import { saveReplay, verifyReplay } from 'playmesh/replay';
import { simulate } from 'playmesh/sim';
import { players, tally } from '../support/tally.js';

const run = (scenario) => simulate({ seed: 1, network: { rttMs: 60, jitterMs: 5, loss: 0.01 } }, scenario);
const ranked = () => ({ ranked: true });

test.each(['partition', 'suspend'])('after a %s of seven seconds, all play on in one timeline', (fault) =>
  run(async (sim) => {
    const group = await players(sim, 2, { options: ranked });
    await sim.sleep(2000);
    if (fault === 'suspend') sim.suspend(group[1].peer, 7000);
    else sim.partition([group[1].peer]);
    await sim.sleep(7000);
    sim.heal();
    await sim.sleep(8000);
    const ticks = Math.min(...group.map(({ match }) => match.confirmedTicks));
    expect(ticks).toBeGreaterThan(400);
    expect(group[0].runs.sums[ticks - 1]).toBe(group[1].runs.sums[ticks - 1]);
    expect(group.flatMap((player) => ['leave', 'away', 'resync'].flatMap((name) => player.saw(name)))).toEqual([]);
  }),
);

test('after a longer split each side has seen the other drop out, and neither gives way', () =>
  run(async (sim) => {
    const group = await players(sim, 2, { options: ranked });
    await sim.sleep(2000);
    sim.partition([group[1].peer]);
    await sim.sleep(13_000);
    sim.heal();
    await sim.sleep(8000);
    for (const [seat, player] of group.entries()) {
      expect([player.saw('resync'), player.match.roster.map((member) => member.seat)]).toEqual([[], [seat]]);
      const [{ tick }] = player.saw('leave');
      expect((await verifyReplay(await saveReplay(player.match))).seats[1 - seat]).toMatchObject({
        ending: 'dropped',
        to: tick,
      });
    }
  }));

test('a player who reloads cannot come back', () =>
  run(async (sim) => {
    const group = await players(sim, 2, { options: () => ({ ranked: true, code: 'A' }) });
    await sim.sleep(2000);
    sim.crash(group[1].peer);
    const again = joinMatch(await sim.connect({ as: group[1].peer }), tally().game, { code: 'A', input: () => ({}) });
    await expect(again).rejects.toMatchObject({ code: 'seat-lost' });
  }));

test('a desync is reported, and the one who is outvoted keeps its own state', () =>
  run(async (sim) => {
    const drift = (seat) => ({ also: (state, _, { tick }) => void (seat === 2 && tick === 100 && state.sum++) });
    const group = await players(sim, 3, { options: ranked, game: drift });
    await sim.sleep(8000);
    expect(group.map((player) => player.saw('desync')[0]?.tick)).toEqual([100, 100, 100]);
    expect(new Set(group.map(({ runs }) => runs.sums[350])).size).toBe(2);
  }));

test.each([{ lateJoin: true }, { record: false }, { holdSeatMs: 1000 }])('%j contradicts it', (rule) =>
  run(async (sim) => {
    const joining = joinMatch(await sim.connect(), tally().game, {
      code: 'A',
      input: () => ({}),
      ranked: true,
      ...rule,
    });
    await expect(joining).rejects.toMatchObject({ code: 'bad-option' });
  }),
);
