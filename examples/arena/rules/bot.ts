// A bot gives the same input as a player, and knows only of the jellies that a player in its place would be sent.
// It runs inside `step` and keeps its mind in the state, so it carries on when another peer takes over as host.
import { math, type Point, type StepContext } from 'playmesh';
import { distance, isClear, JAM_SPOTS } from './map.js';
import { LANDMARKS, nearestLandmark, wayTo } from './paths.js';
import { type Fighter, FULL_HEALTH, type Input, type State, TICK_RATE } from './schema.js';
import { knowsOf, SIGHT_RANGE } from './sight.js';

/** These four make a bot beatable. Angles are in radians. */
const REACTION_TICKS = 0.6 * TICK_RATE;
const TURN_PER_TICK = 0.1;
const MAX_AIM_ERROR = 0.26;
const PACE = 0.75;

const WHIM_EVERY_TICKS = 25;
const DUEL_DISTANCE = 4.5;

export function think(state: State, id: number, { tick, random }: StepContext): Input {
  const self = state.fighters.row(id);
  const mind = state.secrets.row(id);
  const foe = nearestFoe(state, id);
  const isHurt = self.health <= FULL_HEALTH / 2;
  const hasWhim = (tick + 4 * id) % WHIM_EVERY_TICKS === 0;
  if (hasWhim) {
    mind.aimError = MAX_AIM_ERROR * (2 * random() - 1);
    if (mind.strafe === 0 || random() < 0.35) mind.strafe = random() < 0.5 ? -1 : 1;
    if (foe) mind.goal = isHurt ? nearestLandmark(self, JAM_SPOTS) : nearestLandmark(foe);
  }
  const next = wayTo(mind.goal, self);
  if (next === undefined) mind.goal = Math.floor(random() * LANDMARKS.length);

  const isDuelling = foe && self.cloakTicks === 0 && distance(self, foe) < SIGHT_RANGE - 1 && isClear(self, foe);
  mind.alertTicks = isDuelling ? mind.alertTicks + 1 : 0;
  const heading = isDuelling ? circle(self, foe, mind.strafe) : bearing(self, next ?? self);
  return {
    moveX: PACE * math.cos(heading),
    moveY: PACE * math.sin(heading),
    aim: turn(self.aim, isDuelling ? bearing(self, foe) + mind.aimError : heading),
    fire: mind.alertTicks > REACTION_TICKS,
    cloak: hasWhim && foe !== undefined && self.health === 1 && random() < 0.3,
    sensor: hasWhim && foe === undefined && random() < 0.1,
  };
}

function nearestFoe(state: State, id: number): Fighter | undefined {
  const { fighters } = state;
  const self = fighters.row(id);
  return [...fighters.ids()]
    .filter((other) => other !== id && fighters.row(other).health > 0 && knowsOf(state, id, other))
    .map((other) => fighters.row(other))
    .sort((a, b) => distance(self, a) - distance(self, b))[0];
}

/** Sideways round the foe: inwards from afar, and outwards from close by. */
function circle(self: Point, foe: Point, strafe: number): number {
  return bearing(self, foe) + strafe * (distance(self, foe) > DUEL_DISTANCE ? 1 : 1.9);
}

function bearing(from: Point, to: Point): number {
  return math.atan2(to.y - from.y, to.x - from.x);
}

function turn(from: number, to: number): number {
  return wrap(from + Math.max(-TURN_PER_TICK, Math.min(TURN_PER_TICK, wrap(to - from))));
}

function wrap(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}
