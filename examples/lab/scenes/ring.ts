// Players who look for duels again and again, with a rush once a minute, and the ring that they form to match themselves.
import { math, type Peer, type Point } from 'playmesh';
import { defineQueue, findMatch, inspectRing, type RingStatus } from 'playmesh/matchmaking';
import { nameOf, type SettingsOf } from '../catalog.js';
import { chance, connectCrowd, type Scene, type Stage } from './scene.js';

const RUSH = { everyMs: 60_000, fromMs: 10_000, untilMs: 30_000 };
/** The mean time from a player's match to its next search. */
const REST_MS = { calm: 24_000, rush: 1200 };
const MATCH_SHOWN_MS = 1500;
/** The crowd stands on a circle of radius 1, and the ring's members step in to this one. */
const RING_RADIUS = 0.52;
const EASING_PER_STEP = 0.2;

const duels = defineQueue({ name: 'duels', players: 2 });

export interface Seeker extends Point {
  readonly isCrashed: boolean;
  readonly isSearching: boolean;
  readonly role: RingStatus['role'];
  readonly tickets: number;
  /** The member before it, as it believes. */
  readonly watches: number | undefined;
  readonly recruit: number | undefined;
}

export interface RingPicture {
  readonly peers: Seeker[];
  /** The latest matches, each with an age from 0 to 1. */
  readonly pairs: { peers: number[]; age: number }[];
  readonly matches: number;
  readonly meanWaitMs: number | undefined;
  readonly rush: { isOn: boolean; changesInMs: number };
}

interface Player {
  readonly peer: Peer;
  readonly number: number;
  readonly home: Point;
  at: Point;
  searches: number;
  /** Undefined while it searches. */
  restingSinceMs: number | undefined;
}

export async function openRing(stage: Stage, settings: SettingsOf<'ring'>): Promise<Scene<RingPicture>> {
  const { sim, seed, crashed } = stage;
  const { peers, numberOf } = await connectCrowd(sim, settings.peers);
  const players = peers.map((peer, number): Player => {
    const home = onCircle(number / peers.length, 1);
    return { peer, number, home, at: home, searches: 0, restingSinceMs: 0 };
  });
  const totals = { matches: 0, waits: 0, waitedMs: 0 };
  /** By code, since both players report it. */
  const latest = new Map<string, { peers: number[]; atMs: number }>();
  let ring: number[] = [];

  async function search(player: Player): Promise<void> {
    const startMs = stage.atMs;
    const rating = 1400 + Math.floor(200 * chance(seed, player.number));
    player.restingSinceMs = undefined;
    try {
      const found = await findMatch(player.peer, duels, { rating });
      totals.waits++;
      totals.waitedMs += stage.atMs - startMs;
      if (!latest.has(found.code)) totals.matches++;
      latest.set(found.code, latest.get(found.code) ?? { peers: found.peers.map(numberOf), atMs: stage.atMs });
    } catch (error) {
      stage.note(`${nameOf(player.number)}: ${(error as Error).message}`);
    }
    player.searches++;
    player.restingSinceMs = stage.atMs;
  }

  /** The coordinators' own lists. There are two only while two rings have yet to merge, and none just after a crash. */
  function followRing(living: readonly Player[]): void {
    const views = living.map(({ peer }) => inspectRing(peer, duels)).filter(({ role }) => role === 'coordinator');
    if (views.length === 0) return;
    const members = [...new Set(views.flatMap((view) => view.members.map(numberOf)))];
    if (views.length === 1 && members[0] !== ring[0]) stage.note(`${nameOf(members[0]!)} coordinates the ring.`);
    else if (views.length === 1 && members.length !== ring.length)
      stage.note(`The ring ${members.length > ring.length ? 'grew' : 'shrank'} to ${members.length}.`);
    ring = members;
  }

  function seekerOf({ peer, number, at, restingSinceMs }: Player): Seeker {
    const { role, members, tickets, recruit } = inspectRing(peer, duels);
    const before = members.length > 1 ? members.at(members.indexOf(peer.id) - 1) : undefined;
    return {
      ...at,
      isCrashed: crashed.has(number),
      isSearching: restingSinceMs === undefined,
      role,
      tickets,
      watches: before === undefined ? undefined : numberOf(before),
      recruit: recruit === undefined ? undefined : numberOf(recruit),
    };
  }

  return {
    step() {
      const living = players.filter(({ number }) => !crashed.has(number));
      const { isOn } = rushAt(stage.atMs);
      if (stage.atMs % RUSH.everyMs === RUSH.fromMs) stage.note('A rush begins.');
      if (stage.atMs % RUSH.everyMs === RUSH.untilMs) stage.note('The rush is over.');
      for (const player of living) {
        const restMs = 2 * REST_MS[isOn ? 'rush' : 'calm'] * chance(seed, player.number, player.searches);
        // A few begin at once, so that there is a ring to look at.
        const isFirst = player.searches === 0 && player.number % 8 === 0;
        if (player.restingSinceMs === undefined) continue;
        if (isFirst || stage.atMs >= player.restingSinceMs + restMs) void search(player);
      }
      for (const [code, { atMs }] of latest) if (stage.atMs - atMs > RUSH.everyMs) latest.delete(code);
      followRing(living);
      for (const player of players) {
        const rank = ring.indexOf(player.number);
        const [{ x, y }, goal] = [player.at, rank < 0 ? player.home : onCircle(rank / ring.length, RING_RADIUS)];
        player.at = { x: x + EASING_PER_STEP * (goal.x - x), y: y + EASING_PER_STEP * (goal.y - y) };
      }
    },
    crash(number) {
      const { role } = inspectRing(peers[number]!, duels);
      sim.crash(peers[number]!);
      stage.note(
        `${nameOf(number)}${{ none: '', member: ', a member,', coordinator: ', the coordinator,' }[role]} crashed.`,
      );
    },
    picture: () => ({
      peers: players.map(seekerOf),
      pairs: [...latest.values()]
        .map((match) => ({ peers: match.peers, age: (stage.atMs - match.atMs) / MATCH_SHOWN_MS }))
        .filter(({ age }) => age < 1),
      matches: totals.matches,
      meanWaitMs: totals.waits > 0 ? totals.waitedMs / totals.waits : undefined,
      rush: rushAt(stage.atMs),
    }),
  };
}

function rushAt(atMs: number): RingPicture['rush'] {
  const sinceMs = (atMs + RUSH.everyMs - RUSH.fromMs) % RUSH.everyMs;
  const lengthMs = RUSH.untilMs - RUSH.fromMs;
  const isOn = sinceMs < lengthMs;
  return { isOn, changesInMs: (isOn ? lengthMs : RUSH.everyMs) - sinceMs };
}

/** Clockwise from the top. */
function onCircle(turns: number, radius: number): Point {
  return { x: radius * math.sin(2 * Math.PI * turns), y: -radius * math.cos(2 * Math.PI * turns) };
}
