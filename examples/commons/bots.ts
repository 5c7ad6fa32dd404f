// Bots for the commons. Each is a whole peer, with links of its own, exactly like a player's tab.
import { setTimeout } from 'node:timers/promises';
import { connect, type Peer, PlaymeshError } from 'playmesh';
import { NIMBUS } from './realm.js';
import { Resident } from './resident.js';
import { placeWithin, Wanderer } from './rules/wanderer.js';

/** One processor core has time for about this many. */
const MAX_BOTS = 60;
/** It spares their one process many links. A player sees them from as far as ever. */
const SHORT_SIGHT = { ...NIMBUS, sight: 15 };
const STEP_MS = 100;
/** Bots that leave together may wait long for each other's answers. */
const FAREWELL_MS = 1000;
/** In a busy process bots slow down, so they meet fewer others, and the process recovers. */
const MAX_STEP_SECONDS = 0.2;
/** They spread over this much ground each, in square metres. */
const ROOM = 450;
const MIN_RANGE = 60;
const MEAN_SECONDS_BETWEEN = { remarks: 60, cloaks: 90, uncloaks: 6 };
const NAMES = ['Fig', 'Plum', 'Lime', 'Kiwi', 'Pear', 'Yuzu', 'Date', 'Sloe', 'Guava', 'Melon', 'Olive', 'Lemon'];
const REMARKS = ['Lovely day!', 'Race you to the fountain.', 'Mind the trees.', 'Wheee!', 'Who put that rock there?'];
const GREETING = /^(hello|hi|hey)\b/i;

export function readBotCount(text = ''): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_BOTS) return Number(text);
  throw new PlaymeshError('bad-option', `Give a number of bots from 1 to ${MAX_BOTS}, not ${JSON.stringify(text)}.`);
}

/** Resolves when all are in the commons. The function that it gives makes them leave. */
export async function startBots(hubUrl: string, count: number): Promise<() => Promise<unknown>> {
  const range = Math.max(MIN_RANGE, Math.sqrt((ROOM * count) / Math.PI));
  const start = async (index: number): Promise<Peer> => {
    const peer = await connect(hubUrl);
    peer.on('error', ({ message }) => console.error(message));
    const name = `${NAMES[index % NAMES.length]!} bot`;
    play(await Resident.join(peer, name, placeWithin(range, Math.random), { nimbus: SHORT_SIGHT }), range);
    return peer;
  };
  // The first founds the world, and the others find it.
  const first = await start(0);
  const others = await Promise.all(Array.from({ length: count - 1 }, (_, index) => start(index + 1)));
  return () => {
    const farewells = Promise.all([first, ...others].map((peer) => peer.close()));
    return Promise.race([farewells, setTimeout(FAREWELL_MS, undefined, { ref: false })]);
  };
}

function play(resident: Resident, range: number): void {
  const { body, talk, world } = resident;
  body.isDriving = Math.random() < 0.4;
  const wanderer = new Wanderer(body, range, Math.random);
  let lastMs = performance.now();
  const timer = setInterval(() => {
    const seconds = Math.min(MAX_STEP_SECONDS, (performance.now() - lastMs) / 1000);
    lastMs = performance.now();
    wanderer.advance(seconds);
    resident.publish();
    const happens = (what: keyof typeof MEAN_SECONDS_BETWEEN): boolean =>
      Math.random() < seconds / MEAN_SECONDS_BETWEEN[what];
    if (happens('remarks')) talk.say(REMARKS[Math.floor(Math.random() * REMARKS.length)]!);
    if (happens(resident.isCloaked ? 'uncloaks' : 'cloaks')) resident.isCloaked = !resident.isCloaked;
  }, STEP_MS);
  world.on('close', () => clearInterval(timer));
  // No bot begins a line with a greeting, so they do not set each other off.
  world.on('message', ({ from, name, data }) => {
    const isGreeted = name === 'say' && typeof data === 'string' && GREETING.test(data);
    const greeter = talk.nameOf(from);
    if (isGreeted && greeter !== undefined) talk.say(`Good day, ${greeter}!`);
  });
}
