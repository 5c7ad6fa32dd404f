// Each scene shows what a crash does, and its link repeats the run.
import { expect, test } from 'vitest';
import { SCENES } from './catalog.js';
import { perform } from './perform.js';
import { readAddress, writeAddress } from './run.js';

const CLICK_AT_MS = 5000;

/** Watches every step as a fast page does, and clicks on a peer. Then opens the link, and leaps to the end. */
async function crashAndShare(search, endMs, choose) {
  const { run } = readAddress(search);
  const frames = [];
  let victim;
  await perform(run, async (frame) => {
    frames.push(frame);
    if (frame.atMs === CLICK_AT_MS && victim === undefined) return { crash: (victim = choose(frame.picture)) };
    return frame.atMs < endMs ? { untilMs: frame.atMs + SCENES[run.scene].stepMs } : undefined;
  });
  const last = frames.at(-1);
  const link = writeAddress({ run: { ...run, crashes: last.crashes }, focus: 0, pausedAtMs: undefined });
  expect(await frameAt(link, endMs)).toEqual(last);
  const justAfter = frames.findLast(({ atMs }) => atMs === CLICK_AT_MS).picture;
  return { victim, justAfter, end: last.picture };
}

async function frameAt(search, untilMs) {
  let last;
  await perform(readAddress(search).run, async (frame) => ((last = frame).atMs < untilMs ? { untilMs } : undefined));
  return last;
}

test('the three models differ in delay and rollbacks, and all play on after a crash', async () => {
  const { end } = await crashAndShare('scene=models', 8000, () => 1);
  const [rollback, lockstep, bucket] = end.screens.map(([first]) => first);
  expect(rollback.inputDelayMs).toBeLessThan(lockstep.inputDelayMs);
  expect(lockstep.inputDelayMs).toBeLessThan(bucket.inputDelayMs);
  expect([rollback, lockstep, bucket].map(({ rollbacks }) => rollbacks > 0)).toEqual([true, false, false]);
  for (const { runners } of [rollback, lockstep, bucket])
    expect(runners.map(({ isAway }) => isAway)).toEqual([false, true, false]);
});

test('a world forgets a crashed peer', async () => {
  const { victim, end } = await crashAndShare('scene=world&peers=6&nimbus=400', 13_000, ([first]) => first.sensed[0]);
  expect(end[victim].isCrashed).toBe(true);
  expect(end.flatMap(({ isCrashed, sensed }) => (isCrashed ? [] : sensed))).not.toContain(victim);
});

test('the store makes a lost copy anew', async () => {
  const { victim, justAfter, end } = await crashAndShare(
    'scene=store&peers=10',
    17_000,
    ({ chests }) => chests[0].overlay[0],
  );
  expect(justAfter.chests[0].overlay).not.toContain(victim);
  expect(end.chests[0].overlay).toHaveLength(9);
  expect(end.reads.good).toBeGreaterThan(0);
});

test('a ring replaces its coordinator', async () => {
  const coordinatorOf = ({ peers }) => peers.findIndex(({ role, isCrashed }) => role === 'coordinator' && !isCrashed);
  const { victim, end } = await crashAndShare('scene=ring&peers=10', 16_000, coordinatorOf);
  expect([victim, -1]).not.toContain(coordinatorOf(end));
  expect(end.matches).toBeGreaterThan(0);
});

test('another seed gives another run', async () => {
  expect(await frameAt('scene=world&peers=3&seed=1', 0)).not.toEqual(await frameAt('scene=world&peers=3&seed=2', 0));
});
