// `defineWorld`, and the rules that follow from a realm.
import { hashText } from '../base/hash.js';
import { MAX_NAME_LENGTH } from '../game/define.js';
import { InputSchema } from '../game/input.js';
import { checkScalar, checkSchema } from '../game/t.js';
import type { Scalars } from '../game/types.js';
import { firstOrder } from '../motion/classic.js';
import type { MotionModel } from '../motion/types.js';
import type { Size } from '../space/geometry.js';
import { SHAPES, type Tiling, tilingOf } from '../space/tilings.js';
import type { Realm } from './types.js';

const MAX_SENSES = 8;
const MAX_AVATAR_FIELDS = 64;
/** Positions travel as 32-bit floats, which are a whole unit apart at this size. */
const MAX_SIDE = 2 ** 24;
const REALM_KEYS = ['name', 'version', 'width', 'height', 'avatar', 'senses', 'maxSpeed', 'crowds', 'zones', 'motion'];

/** What two peers must agree on, under names fit for a message. */
export const TERMS = ['size', 'avatar', 'senses', 'zones', 'motion model'] as const;

/** Checks a realm and gives it back, with the type of its avatar inferred. */
export function defineWorld<A extends Scalars>(realm: Realm<A>): Realm<A> {
  checkSchema.object('A world', realm, REALM_KEYS);
  const { name, version, width, height, avatar, senses, maxSpeed, crowds, zones } = realm;
  checkSchema.text("A world's name", name, MAX_NAME_LENGTH);
  if (version !== undefined && typeof version !== 'number') checkSchema.text('version', version, MAX_NAME_LENGTH);
  checkPositive('width', width, MAX_SIDE);
  checkPositive('height', height, MAX_SIDE);
  checkSchema.object('avatar', avatar);
  checkSchema.integer('The number of avatar fields', Object.keys(avatar).length, 0, MAX_AVATAR_FIELDS);
  for (const [field, type] of Object.entries(avatar)) checkScalar(`avatar.${field}`, type);
  if (senses !== undefined) {
    checkSchema.that(
      Array.isArray(senses) && new Set(senses).size === senses.length,
      'senses',
      'distinct names',
      senses,
    );
    checkSchema.integer('The number of senses', senses.length, 1, MAX_SENSES);
    for (const sense of senses) checkSchema.text("A sense's name", sense, MAX_NAME_LENGTH);
  }
  if (maxSpeed !== undefined) checkPositive('maxSpeed', maxSpeed, Number.MAX_VALUE);
  if (crowds !== undefined) checkSchema.oneOf('crowds', crowds, ['aggregate', 'shrink']);
  if (zones !== undefined) {
    checkSchema.object('zones', zones, ['shape', 'size']);
    checkSchema.oneOf('zones.shape', zones.shape, SHAPES);
    checkSchema.number('zones.size', zones.size, Math.max(width, height) / 2 ** 16, 2 * MAX_SIDE);
  }
  checkMotion(realm);
  return realm;
}

function checkMotion({ motion = {} }: Realm): void {
  checkSchema.object('motion', motion, ['model', 'tolerance', 'maxSilenceMs', 'blendMs']);
  const { model = firstOrder, tolerance, maxSilenceMs, blendMs } = motion;
  checkSchema.object('motion.model', model);
  checkSchema.that(Array.isArray(model.inputs), 'motion.model', 'a model of playmesh/motion', model);
  if (tolerance !== undefined) checkPositive('motion.tolerance', tolerance, MAX_SIDE);
  if (maxSilenceMs !== undefined) checkSchema.number('motion.maxSilenceMs', maxSilenceMs, 50, 30_000);
  if (blendMs !== undefined) checkSchema.number('motion.blendMs', blendMs, 0, 5000);
}

function checkPositive(name: string, value: unknown, max: number): void {
  checkSchema.that(typeof value === 'number' && value > 0 && value <= max, name, `above 0 and at most ${max}`, value);
}

/** A realm with its defaults filled in. */
export interface Rules extends Size {
  readonly name: string;
  /** Names the world at the hub. */
  readonly key: string;
  /** A digest for each of `TERMS`. */
  readonly terms: readonly number[];
  /** No range needs to be longer. */
  readonly diagonal: number;
  readonly avatar: InputSchema;
  readonly senses: readonly string[];
  readonly maxSpeed: number;
  readonly aggregates: boolean;
  readonly tiling: Tiling | undefined;
  readonly model: MotionModel;
  readonly tolerance: number | undefined;
  readonly maxSilenceMs: number;
  readonly blendMs: number;
}

export function rulesOf(realm: Realm): Rules {
  const { name, version = '', width, height, senses = ['sight'], maxSpeed = Infinity, zones } = defineWorld(realm);
  const { model = firstOrder, tolerance, maxSilenceMs = 8000, blendMs = 150 } = realm.motion ?? {};
  const avatar = new InputSchema(realm.avatar);
  const fields = avatar.types.map(({ label }, field) => [avatar.names[field], label]);
  const terms = [[width, height], fields, senses, [zones?.shape, zones?.size], model.id];
  return {
    name,
    key: `world ${name.length} ${name} ${version}`,
    terms: terms.map((term) => hashText(0, JSON.stringify(term)) >>> 0),
    width,
    height,
    diagonal: Math.fround(1.001 * Math.sqrt(width * width + height * height)),
    avatar,
    senses,
    maxSpeed,
    aggregates: realm.crowds !== 'shrink',
    tiling: zones && tilingOf(zones.shape, zones.size),
    model,
    tolerance,
    maxSilenceMs,
    blendMs,
  };
}
