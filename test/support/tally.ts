// A game whose state depends on every input, command and change of seats, with players for it and an oracle.
//
// The oracle is a plain loop over plain objects. It shares only `fold` with the game, and nothing with the engine.
import { defineGame, type Game, type Peer, type StepContext, t, type Values } from 'playmesh';
import { joinMatch, type Match, type MatchEvents, type MatchOptions } from 'playmesh/match';
import type { Sim, SimPeerOptions } from 'playmesh/sim';

const input = { move: t.int(-100, 100), fire: t.bool };
const state = { sum: t.i32 };
type Input = typeof input;
type Inputs = readonly Readonly<Values<Input>>[];
type Events = MatchEvents<Input>;
export type Tally = Game<Input, typeof state>;
export type TallyOptions = Partial<MatchOptions<Input>>;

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
  const match = await joinMatch(peer, game, { code: 'TEST', input: scripted(0), ...options });
  const confirmed: Inputs[] = [];
  const seen = new Map<keyof Events, unknown[]>();
  match.on('confirmed', ({ tick, inputs }) => (confirmed[tick] = inputs));
  for (const name of ['join', 'leave', 'desync', 'end', 'error', 'close'] as const) {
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

/** The sums of an offline run of what this player confirmed. */
function offline(player: Player): number[] {
  const leaves = player.saw('leave');
  let seats = player.saw('join').map(({ seat }) => seat);
  let sum = 0;
  return player.confirmed.map((inputs, tick) => {
    for (const leave of leaves) if (leave.tick === tick) seats = seats.filter((seat) => seat !== leave.seat);
    return (sum = fold(sum, inputs, { tick, seats, away: [], commands: player.runs.commands[tick]! }));
  });
}

/** Undefined if every confirmed state of every player equals an offline run, and all confirmed the same. */
export function disagreement(group: readonly Player[], minTicks = 1): string | undefined {
  const longest = offline(group.reduce((a, b) => (b.confirmed.length > a.confirmed.length ? b : a)));
  for (const player of group) {
    const who = `Seat ${player.match.seat}`;
    if (player.confirmed.length < minTicks) return `${who} confirmed only ${player.confirmed.length} ticks.`;
    const wrong = offline(player).findIndex((sum, tick) => sum !== player.runs.sums[tick] || sum !== longest[tick]);
    if (wrong >= 0) return `${who} differs from the offline run at tick ${wrong}.`;
    for (const { tick } of player.saw('desync')) return `${who} raised a desync at tick ${tick}.`;
    for (const { message } of player.saw('error')) return `${who} failed: ${message}`;
  }
  return undefined;
}
