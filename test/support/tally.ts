// A game whose state depends on every input, command and change of seats, with players for it and an oracle.
//
// The oracle is a plain loop over plain objects. It shares only `fold` with the game, and nothing with the engine.
import { defineGame, type Peer, t } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import type { Sim } from 'playmesh/sim';

export function fold(sum, { tick, seats, away, inputs, commands }) {
  const words = [tick, ...seats, -1, ...away, ...inputs.flatMap(({ move, fire }) => [move, Number(fire)])];
  for (const { seat, name, data } of commands) words.push(seat, name.length, JSON.stringify(data ?? null).length);
  return words.reduce((hash, word) => (Math.imul(hash, 31) + word + 7) | 0, sum);
}

/** `sums[tick]` is what the latest run of that tick computed, which for a confirmed tick is final. */
export function tally({ maxPlayers = 8, extra = {} } = {}) {
  const runs = { sums: [], commands: [], steps: 0 };
  const game = defineGame({
    name: 'tally',
    maxPlayers,
    input: { move: t.int(-100, 100), fire: t.bool },
    state: { sum: t.i32 },
    step(state, inputs, { tick, seats, away, commands }) {
      runs.sums[tick] = state.sum = fold(state.sum, { tick, seats, away, inputs, commands });
      runs.commands[tick] = commands;
      runs.steps++;
    },
    ...extra,
  });
  return { game, runs };
}

/** Changes about every `holdTicks` ticks, differently for each player. */
export function scripted(player, holdTicks = 9) {
  return (tick) => {
    const noise = Math.imul(Math.floor((tick + 3 * player) / holdTicks) + 1, 0x9e3779b1 + 2 * player) >>> 8;
    return { move: (noise % 201) - 100, fire: noise % 3 === 0 };
  };
}

export async function sit(peer: Peer, options, gameOptions = {}) {
  const { game, runs } = tally(gameOptions);
  const match = await joinMatch(peer, game, { code: 'TEST', ...options });
  const player = { peer, match, runs, confirmed: [], events: [], firstSeats: match.roster.map(({ seat }) => seat) };
  match.on('confirmed', ({ tick, inputs }) => (player.confirmed[tick] = inputs));
  for (const name of ['join', 'leave', 'desync', 'end', 'error', 'close'] as const) {
    match.on(name, (event) => player.events.push({ name, event }));
  }
  return { ...player, saw: (name) => player.events.filter((each) => each.name === name).map(({ event }) => event) };
}

/** Players in a running match, in order of seat. `optionsOf` and `peerOptionsOf` take the player's number. */
export async function players(sim: Sim, count, optionsOf = (_) => ({}), peerOptionsOf = (_) => ({})) {
  const peers = [];
  for (let index = 0; index < count; index++) peers.push(await sim.connect(peerOptionsOf(index)));
  const ids = peers.map(({ id }) => id);
  return Promise.all(
    peers.map((peer, index) => sit(peer, { peers: ids, input: scripted(index), ...optionsOf(index) })),
  );
}

/** The sums of an offline run of what this player confirmed. */
export function offline({ confirmed, runs, firstSeats, saw }) {
  const leaves = saw('leave');
  let sum = 0;
  return confirmed.map((inputs, tick) => {
    const seats = firstSeats.filter((seat) => !leaves.some((leave) => leave.seat === seat && leave.tick <= tick));
    return (sum = fold(sum, { tick, seats, away: [], inputs, commands: runs.commands[tick] }));
  });
}

/** Throws unless every player's every confirmed state equals an offline run, and they all confirmed the same. */
export function assertAgreement(group, minTicks = 1) {
  const longest = offline(group.reduce((a, b) => (b.confirmed.length > a.confirmed.length ? b : a)));
  for (const player of group) {
    const { seat } = player.match;
    if (player.confirmed.length < minTicks)
      throw new Error(`Seat ${seat} confirmed only ${player.confirmed.length} ticks.`);
    const wrong = offline(player).findIndex((sum, tick) => sum !== player.runs.sums[tick] || sum !== longest[tick]);
    if (wrong >= 0) throw new Error(`Seat ${seat} differs from the offline run at tick ${wrong}.`);
    const [alarm] = [...player.saw('desync'), ...player.saw('error')];
    if (alarm) throw new Error(`Seat ${seat} raised ${alarm.message ?? JSON.stringify(alarm)}.`);
  }
}
