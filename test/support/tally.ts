// A game whose state depends on every input, command and change of seats, with players for it and an oracle.
//
// The oracle is a plain loop over plain objects. It shares only `fold` with the game, and nothing with the engine.
import { defineGame, type Game, type Peer, type StepContext, t, type Values } from 'playmesh';
import { joinMatch, type Match, type MatchEvents, watchMatch } from 'playmesh/match';
import type { Sim, SimPeerOptions } from 'playmesh/sim';

const input = { move: t.int(-100, 100), fire: t.bool };
const state = { sum: t.i32 };
type Input = typeof input;
type Inputs = readonly Readonly<Values<Input>>[];
type Events = MatchEvents<Input>;
export type Tally = Game<Input, typeof state>;
export type TallyOptions = Partial<Parameters<typeof joinMatch<Input, typeof state>>[2]>;

/** What the latest run of each tick saw and computed, which for a confirmed tick is final. */
export interface Runs {
  readonly sums: number[];
  readonly commands: StepContext['commands'][];
  steps: number;
}

export interface Player {
  readonly peer: Peer;
  readonly match: Match<Input, typeof state>;
  readonly runs: Runs;
  /** By tick, since the latest resync. */
  readonly confirmed: Inputs[];
  saw<Name extends keyof Events>(name: Name): Events[Name][];
}

function fold(
  sum: number,
  inputs: Inputs,
  { tick, seats, away, commands }: Pick<StepContext, 'tick' | 'seats' | 'away' | 'commands'>,
): number {
  const add = (word: number): number => (sum = (Math.imul(sum, 31) + word + 7) | 0);
  add(tick);
  for (const seat of seats) add(away.includes(seat) ? -seat - 1 : seat);
  for (const { move, fire } of inputs) add(2 * move + Number(fire));
  for (const { seat, name, data } of commands)
    add(seat + 16 * (name.length + 64 * JSON.stringify(data ?? null).length));
  return sum;
}

/** `also` runs after each step, for a game that ends, emits or misbehaves. */
export function tally({ also, ...changes }: Partial<Tally> & { also?: Tally['step'] } = {}): {
  game: Tally;
  runs: Runs;
} {
  const runs: Runs = { sums: [], commands: [], steps: 0 };
  const game = defineGame({
    name: 'tally',
    maxPlayers: 16,
    input,
    state,
    step(values, inputs, context) {
      runs.sums[context.tick] = values.sum = fold(values.sum, inputs, context);
      runs.commands[context.tick] = context.commands;
      runs.steps++;
      also?.(values, inputs, context);
    },
    ...changes,
  });
  return { game, runs };
}

/** Changes every `holdTicks` ticks, differently for each player. */
export function scripted(player: number, holdTicks = 9): (tick: number) => Values<Input> {
  return (tick) => {
    const noise = Math.imul(Math.floor((tick + 3 * player) / holdTicks) + 1, 0x9e3779b1 + 2 * player) >>> 8;
    return { move: (noise % 201) - 100, fire: noise % 3 === 0 };
  };
}

export async function sit(
  peer: Peer,
  options: TallyOptions = {},
  changes?: Parameters<typeof tally>[0],
): Promise<Player> {
  const { game, runs } = tally(changes);
  return observe(peer, await joinMatch(peer, game, { code: 'TEST', input: scripted(0), ...options }), runs);
}

export async function watch(peer: Peer, changes?: Parameters<typeof tally>[0]): Promise<Player> {
  const { game, runs } = tally(changes);
  return observe(peer, await watchMatch(peer, game, { code: 'TEST' }), runs);
}

export function observe(peer: Peer, match: Player['match'], runs: Runs): Player {
  const confirmed: Inputs[] = [];
  const seen = new Map<keyof Events, unknown[]>();
  match.on('confirmed', ({ tick, inputs }) => (confirmed[tick] = inputs));
  match.on('resync', () => (confirmed.length = 0));
  for (const name of ['join', 'away', 'back', 'leave', 'desync', 'resync', 'slow', 'end', 'error', 'close'] as const) {
    seen.set(name, []);
    match.on(name, (event) => seen.get(name)!.push(event));
  }
  return { peer, match, runs, confirmed, saw: (name) => seen.get(name) as never[] };
}

export interface Lineup {
  options?(seat: number): TallyOptions;
  peer?(seat: number): SimPeerOptions;
  game?(seat: number): Parameters<typeof tally>[0];
}

/** Players in a running match, in order of seat. */
export async function players(sim: Sim, count: number, lineup: Lineup = {}): Promise<Player[]> {
  const peers = await Promise.all(Array.from({ length: count }, (_, seat) => sim.connect(lineup.peer?.(seat))));
  const ids = peers.map(({ id }) => id);
  return Promise.all(
    peers.map((peer, seat) =>
      sit(peer, { peers: ids, input: scripted(seat), ...lineup.options?.(seat) }, lineup.game?.(seat)),
    ),
  );
}

/** The sums of an offline run of what this player confirmed, with the seats that its events told of. */
function offline(player: Player): number[] {
  const changes = (['leave', 'join', 'away', 'back'] as const).flatMap((name) =>
    player.saw(name).map((event) => ({ name, ...event })),
  );
  const seats = new Set<number>();
  const away = new Set<number>();
  let sum = 0;
  return player.confirmed.map((inputs, tick) => {
    for (const { name, seat, tick: at } of changes) {
      if (at !== tick) continue;
      seats[name === 'leave' ? 'delete' : 'add'](seat);
      away[name === 'away' ? 'add' : 'delete'](seat);
    }
    const seating = { seats: [...seats].sort((a, b) => a - b), away: [...away] };
    return (sum = fold(sum, inputs, { tick, ...seating, commands: player.runs.commands[tick]! }));
  });
}

/** Undefined if all that anyone confirmed equals an offline run of the longest log that reaches back to the start. */
export function disagreement(group: readonly Player[], minTicks = 1): string | undefined {
  const witnesses = group.filter(({ confirmed }) => 0 in confirmed);
  if (witnesses.length === 0) return 'Nobody saw the match from its start.';
  const reference = witnesses.reduce((a, b) => (b.confirmed.length > a.confirmed.length ? b : a));
  const sums = offline(reference);
  for (const player of group) {
    const who = `Seat ${player.match.seat}`;
    const { confirmed, runs } = player;
    for (const { tick } of player.saw('desync')) return `${who} raised a desync at tick ${tick}.`;
    for (const { message } of player.saw('error')) return `${who} failed: ${message}`;
    if (confirmed.length < minTicks) return `${who} confirmed only ${confirmed.length} ticks.`;
    for (let tick = confirmed.findIndex(Boolean); tick < Math.min(confirmed.length, sums.length); tick++) {
      const sameInputs = confirmed[tick]?.every(({ move }, seat) => move === reference.confirmed[tick]![seat]!.move);
      if (!sameInputs || runs.sums[tick] !== sums[tick]) return `${who} differs from the offline run at tick ${tick}.`;
    }
  }
  return undefined;
}
