// Checks of what a game passes to a world.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import type { Input } from '../game/input.js';
import type { Point } from '../game/types.js';
import { encodeValue } from '../wire/value.js';
import { MAX_EVENT_BYTES, MAX_EVENT_NAME_LENGTH } from './protocol.js';
import type { Rules } from './realm.js';
import type { Ranges } from './types.js';

export function checkPlace(name: string, point: Point, { width, height }: Rules): void {
  checkOption.object(name, point);
  checkOption.number(`${name}.x`, point.x, 0, width);
  checkOption.number(`${name}.y`, point.y, 0, height);
}

export function nimbiOf(nimbus: Ranges, rules: Rules, earlier?: readonly number[]): number[] {
  const nimbi = rangesOf('nimbus', nimbus, rules, (sense) => earlier?.[sense] ?? 0, false);
  checkOption.that(Math.max(...nimbi) > 0, 'nimbus', 'a positive number, or one for at least one sense', nimbus);
  return nimbi;
}

export function aurasOf(aura: Ranges, rules: Rules, earlier?: readonly number[]): number[] {
  return rangesOf('aura', aura, rules, (sense) => earlier?.[sense] ?? rules.diagonal, true);
}

function rangesOf(
  name: string,
  given: Ranges,
  rules: Rules,
  unnamed: (sense: number) => number,
  mayBeZero: boolean,
): number[] {
  const isNamed = typeof given === 'object';
  if (isNamed) checkOption.object(name, given, rules.senses);
  return rules.senses.map((sense, index) => {
    if (isNamed && !Object.hasOwn(given, sense)) return unnamed(index);
    const range = isNamed ? given[sense]! : given;
    const isValid = typeof range === 'number' && (mayBeZero ? range >= 0 : Math.fround(range) > 0);
    checkOption.that(
      isValid,
      isNamed ? `${name}.${sense}` : name,
      mayBeZero ? 'a number from 0' : 'a positive number',
      range,
    );
    return Math.min(rules.diagonal, Math.fround(range));
  });
}

/** Fields that are left out keep their values. */
export function avatarWith(changes: object | undefined, earlier: Input, { avatar }: Rules): Input {
  if (changes === undefined) return earlier;
  checkOption.object('avatar', changes, avatar.names);
  const values: Record<string, unknown> = { ...earlier.values };
  for (const [field, value] of Object.entries(changes as Record<string, unknown>)) {
    if (value === undefined) continue;
    checkOption.that(
      typeof value === 'boolean' || Number.isFinite(value),
      `avatar.${field}`,
      'finite or a boolean',
      value,
    );
    values[field] = value;
  }
  return avatar.sample(values, 0, earlier);
}

export function eventBytes(name: string, data: unknown, reliable: boolean): Uint8Array {
  checkOption.text("An event's name", name, MAX_EVENT_NAME_LENGTH);
  checkOption.oneOf('reliable', reliable, [true, false]);
  const bytes = encodeValue(data, 'data');
  if (bytes.length <= MAX_EVENT_BYTES) return bytes;
  const limit = `An event holds at most ${MAX_EVENT_BYTES} bytes, and this one has ${bytes.length}`;
  throw new PlaymeshError('too-large', `${limit}. Use a channel or a transfer.`);
}
