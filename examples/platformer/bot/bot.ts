// An opponent that has only a player's buttons. It looks one move ahead, dawdles between moves and ignores gems.
import type { BotView } from '../../shared/example.js';
import type { Level } from '../rules/level.js';
import { isHurt, move } from '../rules/movement.js';
import { type Body, IDLE, type Input, levelOf, Phase, type State } from '../rules/schema.js';
import { Chart } from './chart.js';
import { attempt, hold, MOVES, type Trial } from './moves.js';

/** About a person's hesitation. It is what makes the bot beatable. */
const PAUSE_TICKS = 36;
const LOOK_AGAIN_TICKS = 6;
/** Longer than any platform takes to come back, so waiting has failed. */
const PATIENCE_TICKS = 260;

type View = BotView<State>;

class Bot {
  readonly #pauseTicks: number;
  readonly #charts = new Map<Level, Chart>();
  /** Inputs already given, by tick, that input delay has kept from showing in the state. */
  readonly #given = new Map<number, Input>();
  #plan: Input[] = [];
  /** Where the plan should have brought the jelly by now. */
  #expected: Body | undefined;
  #waitedTicks = 0;

  constructor(pauseTicks: number) {
    this.#pauseTicks = pauseTicks;
  }

  input(view: View, tick: number): Input {
    for (const past of this.#given.keys()) if (past < view.ticks) this.#given.delete(past);
    const input = this.#decide(view, tick);
    this.#given.set(tick, input);
    return input;
  }

  #decide({ state, seat, ticks }: View, tick: number): Input {
    if (!state.jellies.has(seat)) return IDLE;
    const level = levelOf(state);
    const chart = this.#charts.get(level) ?? new Chart(level);
    this.#charts.set(level, chart);

    const jelly = state.jellies.row(seat);
    if (state.phase !== Phase.race || jelly.place > 0 || jelly.respawnTicks > 0) {
      this.#plan = hold(this.#pauseTicks, 0);
      this.#expected = undefined;
      // Hopping celebrates a finish, and on the podium asks for a rematch.
      return { move: 0, jump: (jelly.place > 0 || state.phase === Phase.podium) && tick % 50 < 8 };
    }

    const body: Body = { ...jelly };
    let { clock } = state;
    for (let next = ticks; next < tick; next++) move(level, ++clock, body, this.#given.get(next) ?? IDLE);

    const expected = this.#expected ?? body;
    const wasBumped = Math.abs(body.x - expected.x) + Math.abs(body.y - expected.y) > 0.3;
    if (wasBumped || this.#plan.length === 0) {
      this.#plan = this.#choose(level, chart, clock, body);
      this.#expected = undefined;
    }
    const input = this.#plan.shift() ?? IDLE;
    move(level, clock + 1, (this.#expected ??= body), input);
    return input;
  }

  #choose(level: Level, chart: Chart, clock: number, body: Body): Input[] {
    const left = (trial: Trial): number => (trial.finished ? 0 : chart.ticksToGoal(trial.body));
    const safe = MOVES.flatMap((plan) => attempt(level, clock, body, plan) ?? [])
      .filter((trial) => trial.finished || canRest(level, clock + trial.inputs.length, trial.body, this.#pauseTicks))
      .filter((trial) => left(trial) < Infinity)
      .sort((a, b) => left(a) + a.inputs.length - (left(b) + b.inputs.length));

    const mustMove = !body.grounded || !canRest(level, clock, body, 4 * LOOK_AGAIN_TICKS);
    let chosen = mustMove ? safe[0] : safe.find((trial) => left(trial) < chart.ticksToGoal(body));
    if (this.#waitedTicks > PATIENCE_TICKS) chosen ??= safe[clock % safe.length];
    this.#waitedTicks = chosen ? 0 : this.#waitedTicks + LOOK_AGAIN_TICKS;
    return chosen ? [...chosen.inputs, ...hold(this.#pauseTicks, 0)] : hold(LOOK_AGAIN_TICKS, 0);
  }
}

export function createBot(pauseTicks = PAUSE_TICKS): (view: View, tick: number) => Input {
  const bot = new Bot(pauseTicks);
  return (view, tick) => bot.input(view, tick);
}

function canRest(level: Level, clock: number, start: Body, ticks: number): boolean {
  const body = { ...start };
  for (let tick = 1; tick <= ticks; tick++) {
    move(level, clock + tick, body, IDLE);
    if (isHurt(level, clock + tick, body)) return false;
  }
  return true;
}
