// What a game and its drawing code can rely on in a running match.
import { defineGame, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { simulate } from 'playmesh/sim';
import { expect, test } from 'vitest';
import { disagreement, players, sit } from '../support/tally.js';

const run = (scenario) => simulate({ seed: 1, network: { rttMs: 120, jitterMs: 10, loss: 0.03 } }, scenario);
const pair = (sim, game, input) =>
  Promise.all([0, 1].map(async () => joinMatch(await sim.connect(), game, { code: 'PAIR', input })));

test('only a wrong guess rolls back', () =>
  run(async (sim) => {
    const input = (tick) => ({ move: tick < 200 ? 0 : 5 });
    const [{ match, runs }] = await players(sim, 2, { options: () => ({ input, inputDelay: 0 }) });
    await sim.sleep(3000);
    expect(runs.steps).toBe(match.ticks);
    await sim.sleep(3000);
    expect(match.stats).toMatchObject({ rollbacks: 1, inputDelay: 0 });
    expect(runs.steps).toBe(match.ticks + match.stats.rollbackDepth);
  }));

test('an input that is out of range or no number is made valid, the same for everyone', () =>
  run(async (sim) => {
    const given = [{ move: 1e9 }, { move: -Infinity }, { move: NaN, fire: 1 }, { move: 2.6 }, { move: '7' }, undefined];
    const group = await players(sim, 2, { options: () => ({ input: (tick) => given[tick] }) });
    await sim.sleep(1000);
    const expected = [100, -100, 0, 3, 0, 0].map((move, tick) => ({ move, fire: tick === 2 }));
    for (const { confirmed } of group) expect(confirmed.slice(0, 6).map((inputs) => inputs[1])).toEqual(expected);
    expect(group[0].confirmed[0][15]).toEqual({ move: 0, fire: false });
  }));

test('commands of any size reach step once, in order, at the same tick for everyone', () =>
  run(async (sim) => {
    const group = await players(sim, 3);
    const sent = group.map(() => []);
    for (let round = 0; round < 60; round++) {
      group.forEach(({ match }, seat) => {
        const data = { round, text: 'x'.repeat(round === 20 && seat === 1 ? 300_000 : round) };
        match.command('say', data);
        sent[seat].push(data);
      });
      await sim.sleep(round % 3 === 0 ? 0 : 30);
    }
    await sim.sleep(6000);
    for (const { runs, match } of group) {
      const commands = runs.commands.slice(0, match.confirmedTicks).flat();
      expect(sent.map((_, seat) => commands.filter((each) => each.seat === seat).map(({ data }) => data))).toEqual(
        sent,
      );
      expect(match.stats.stalledTicks).toBeLessThan(30);
    }
    expect(disagreement(group)).toBeUndefined();
    expect(() => group[0].match.command('bad', new Date())).toThrow(expect.objectContaining({ code: 'not-plain' }));
  }));

test('play ends at the same confirmed tick for everyone, and the code is free at once', () =>
  run(async (sim) => {
    // The guess that seat 1 holds its fire predicts an end at tick 100, which must not count.
    const input = (tick) => ({ fire: tick >= 100 && tick < 130 });
    const also = (state, inputs, { tick, end }) => tick >= 100 && !inputs[1].fire && end({ sum: state.sum });
    const group = await players(sim, 2, { options: () => ({ input, inputDelay: 0 }), game: () => ({ also }) });
    const rematch = await Promise.all(
      group.map(({ match, peer }) => new Promise((resolve) => match.on('end', () => resolve(sit(peer))))),
    );
    for (const { saw, match, runs } of group) {
      expect(saw('end')).toEqual([{ tick: 130, result: { sum: runs.sums[130] } }]);
      expect([match.ticks, match.confirmedTicks, saw('close').length, saw('leave')]).toEqual([131, 131, 1, []]);
    }
    await sim.sleep(1000);
    expect(disagreement(rematch, 40)).toBeUndefined();
  }));

test('a step that throws stops that match with the tick and the cause, and the others play on', () =>
  run(async (sim) => {
    const cause = new Error('boom');
    const also = (_state, _inputs, { tick }) => {
      if (tick === 50) throw cause;
    };
    const [broken, ...rest] = await players(sim, 3, { game: (seat) => (seat === 0 ? { also } : {}) });
    await sim.sleep(3000);
    expect(broken.saw('error')).toMatchObject([
      { code: 'step-threw', cause, message: expect.stringMatching(/tick 50: boom/) },
    ]);
    expect(broken.saw('close')).toHaveLength(1);
    expect(rest[0].saw('leave')).toMatchObject([{ seat: 0 }]);
    expect(disagreement(rest, 120)).toBeUndefined();
  }));

test('a listener may throw or leave without harm', () =>
  run(async (sim) => {
    const group = await players(sim, 3);
    const errors = [];
    group[0].peer.on('error', ({ code }) => errors.push(code));
    group[0].match.on('confirmed', ({ tick }) => tick === 10 && JSON.parse('{'));
    group[1].match.on('confirmed', ({ tick }) => tick === 20 && group[1].match.leave());
    await sim.sleep(3000);
    expect(errors).toEqual(['listener-threw']);
    expect(group[1].saw('close')).toHaveLength(1);
    expect(disagreement(group, 20) ?? disagreement([group[0], group[2]], 120)).toBeUndefined();
  }));

test('drawing between previous and state moves evenly at any frame rate', () =>
  run(async (sim) => {
    const game = defineGame({
      name: 'glide',
      maxPlayers: 2,
      input: { noise: t.u8 },
      state: { x: t.f64, trail: t.plain(() => ({ x: 0 })), ballast: t.table(2000, { weight: t.f64 }) },
      step: (state) => (state.trail.x = ++state.x),
    });
    const [match] = await pair(sim, game, (tick) => ({ noise: tick % 256 }));
    const drawn = () => match.previous.x + match.alpha * (match.state.x - match.previous.x);
    drawn();
    await sim.sleep(2000);
    for (let frame = 0, last = drawn(); frame < 500; frame++, last = drawn()) {
      await sim.sleep(1000 / 144);
      expect(drawn() - last).toBeCloseTo(60 / 144, 1);
      expect(match.previous.trail.x).toBe(match.state.x - 1);
    }
  }));

test('a large state that stops being saved during wrong guesses stays right when the guesses come true', () =>
  run(async (sim) => {
    const ballast = { state: { sum: t.i32, ballast: t.table(4000, { weight: t.f64 }) } };
    const input = (tick) => ({ move: tick % 60 < 40 ? tick % 50 : 0 });
    const group = await players(sim, 3, { options: () => ({ input, inputDelay: 0 }), game: () => ballast });
    await sim.sleep(10_000);
    expect(disagreement(group, 550)).toBeUndefined();
  }));

test('a plain state that keeps what step was handed stays equal on every peer', () =>
  run(async (sim) => {
    const game = defineGame({
      name: 'hoard',
      maxPlayers: 2,
      input: { move: t.i8 },
      state: { kept: t.plain(() => []) },
      step({ kept }, inputs, { seats, commands, random }) {
        kept.push(inputs[0], seats, random(), ...commands);
        for (const { data } of commands) data.uses++;
        kept.splice(0, kept.length - 30);
      },
    });
    const matches = await pair(sim, game, (tick) => ({ move: tick >> 3 }));
    const hashes = matches.map((match) => {
      const seen = [];
      match.on('confirmed', () => seen.push(match.stats.confirmedHash));
      return seen;
    });
    for (let round = 0; round < 30; round++) {
      matches[round % 2].command('use', { uses: 0 });
      await sim.sleep(100);
    }
    expect(hashes[0].slice(0, 150)).toEqual(hashes[1].slice(0, 150));
    expect(new Set(hashes[0]).size).toBeGreaterThan(150);
  }));
