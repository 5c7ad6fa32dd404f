// Three matches of one game, one for each model, whose players press the same keys at the same moments.
import { defineGame, type Peer, t } from 'playmesh';
import { joinMatch, localMatch, type MatchStats } from 'playmesh/match';
import { FLAVORS } from '../../shared/flavors.js';
import { HISTORY_STEPS, MODELS, PLAYERS_PER_MATCH, SCENES, seconds } from '../catalog.js';
import { chance, connectCrowd, type Scene, type Stage } from './scene.js';

const TICK_RATE = 60;
const MARKS = 5;
/** The track is 1 long. */
const PACE_PER_TICK = 0.012;
const WHIM_MS = 700;
const SEATS = Array.from({ length: PLAYERS_PER_MATCH }, (_, seat) => seat);

/** Each player runs to the mark whose key it holds. So the three matches never drift apart, whatever they miss. */
const shuttle = defineGame({
  name: 'shuttle',
  tickRate: TICK_RATE,
  maxPlayers: PLAYERS_PER_MATCH,
  input: { mark: t.int(0, MARKS) },
  state: { runners: t.table(PLAYERS_PER_MATCH, { x: t.f64, isAway: t.bool }) },
  step({ runners }, inputs, { seats, joined, left, away }) {
    for (const seat of left) runners.despawn(seat);
    for (const seat of joined) runners.spawn(seat);
    for (const seat of seats) {
      const [runner, { mark }] = [runners.row(seat), inputs[seat]!];
      const gap = mark === 0 ? 0 : (mark - 1) / (MARKS - 1) - runner.x;
      runner.x += Math.max(-PACE_PER_TICK, Math.min(PACE_PER_TICK, gap));
      runner.isAway = away.includes(seat);
    }
  },
});

type Shuttle = ReturnType<typeof localMatch<typeof shuttle.input, typeof shuttle.state>>;
type Runner = { x: number; isAway: boolean } | undefined;

/** One player's view of one match. */
export interface Screen {
  /** By seat. */
  readonly runners: Runner[];
  readonly isCrashed: boolean;
  readonly inputDelayMs: number;
  readonly rollbacks: number;
  readonly stalledMs: number;
  readonly bytesPerSecond: number;
  readonly packetsPerSecond: number;
  /** Each step of the last few seconds, the latest last. */
  readonly history: ('smooth' | 'rollback' | 'stall')[];
}

export interface ModelsPicture {
  /** The same keys in a local match, which has no network. */
  readonly ideal: Runner[];
  /** By model, and then by seat. */
  readonly screens: Screen[][];
}

interface Player {
  readonly peer: Peer;
  readonly seat: number;
  readonly samples: (MatchStats & { bytesSent: number; packetsSent: number })[];
  readonly match: Shuttle;
}

export async function openModels(stage: Stage): Promise<Scene<ModelsPicture>> {
  const { sim, seed, crashed } = stage;
  const keysOf = (seat: number) => (): { mark: number } => {
    const whim = Math.floor(stage.atMs / WHIM_MS + seat / PLAYERS_PER_MATCH);
    return { mark: crashed.has(seat) ? 0 : 1 + Math.floor(MARKS * chance(seed, seat, whim)) };
  };
  const crashedAtMs = new Map<number, number>();

  async function seatPlayers(sync: (typeof MODELS)[number]): Promise<Player[]> {
    const { peers } = await connectCrowd(sim, PLAYERS_PER_MATCH);
    const rules = { code: sync, sync, peers: peers.map(({ id }) => id) };
    const join = async (peer: Peer, seat: number): Promise<Player> => {
      const match = await joinMatch(peer, shuttle, { ...rules, input: keysOf(seat) });
      match.on('error', ({ message }) => stage.note(`${FLAVORS[seat]!.name}, ${sync}: ${message}`));
      // Every player raises these events, and the lowest other seat speaks for all.
      const speaksOf = (subject: number): boolean =>
        seat === SEATS.find((other) => other !== subject && !crashed.has(other));
      match.on('back', ({ seat: back }) => {
        if (speaksOf(back)) stage.note(`${FLAVORS[back]!.name} is back in the ${sync} match.`);
      });
      match.on('away', ({ seat: gone }) => {
        if (!speaksOf(gone)) return;
        const delay = crashedAtMs.has(gone) ? `, after ${seconds(stage.atMs - crashedAtMs.get(gone)!)}` : '';
        stage.note(`The ${sync} match plays on without ${FLAVORS[gone]!.name}${delay}.`);
      });
      return { peer, seat, match, samples: [] };
    };
    return Promise.all(peers.map(join));
  }
  const matches = await Promise.all(MODELS.map(seatPlayers));
  const ideal = localMatch(shuttle, { input: SEATS.map(keysOf), clock: sim });
  stage.note('All three matches have begun.');

  return {
    step() {
      for (const { peer, seat, match, samples } of matches.flat()) {
        if (crashed.has(seat)) continue;
        samples.push({ ...match.stats, ...sim.traffic(peer) });
        if (samples.length > HISTORY_STEPS + 1) samples.shift();
      }
    },
    crash(seat) {
      for (const players of matches) sim.crash(players[seat]!.peer);
      crashedAtMs.set(seat, stage.atMs);
      stage.note(`${FLAVORS[seat]!.name} crashed, in all three matches.`);
    },
    picture: () => ({
      ideal: runnersOf(ideal),
      screens: matches.map((players) => players.map((player) => screenOf(player, crashed.has(player.seat)))),
    }),
  };
}

function runnersOf({ state: { runners } }: Shuttle): Runner[] {
  return SEATS.map((seat) =>
    runners.has(seat) ? { x: runners.row(seat).x, isAway: runners.row(seat).isAway } : undefined,
  );
}

function screenOf({ match, samples }: Player, isCrashed: boolean): Screen {
  const { inputDelay, rollbacks, stalledTicks } = match.stats;
  const spanSeconds = ((samples.length - 1) * SCENES.models.stepMs) / 1000;
  const rateOf = (name: 'bytesSent' | 'packetsSent'): number =>
    spanSeconds > 0 ? (samples.at(-1)![name] - samples[0]![name]) / spanSeconds : 0;
  return {
    runners: runnersOf(match),
    isCrashed,
    inputDelayMs: (inputDelay * 1000) / TICK_RATE,
    rollbacks,
    stalledMs: (stalledTicks * 1000) / TICK_RATE,
    bytesPerSecond: rateOf('bytesSent'),
    packetsPerSecond: rateOf('packetsSent'),
    history: samples.slice(1).map((sample, index) => {
      const before = samples[index]!;
      if (sample.rollbacks > before.rollbacks) return 'rollback';
      return sample.stalledTicks > before.stalledTicks ? 'stall' : 'smooth';
    }),
  };
}
