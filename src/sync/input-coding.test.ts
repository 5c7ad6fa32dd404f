import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputSchema } from '../game/input.js';
import { t } from '../game/t.js';
import { BitReader, BitWriter } from '../wire/bits.js';
import { readInputs, writeInputs } from './input-coding.js';
import { SeatLog } from './seat-log.js';

const fields = {
  bool: t.bool,
  tiny: t.int(-1, 1),
  one: t.int(5, 5),
  stick: t.int(-80, 80),
  mask: t.u32,
  wide: t.i32,
  real: t.real(-1, 1, 10),
  angle: t.angle(32),
  single: t.f32,
  double: t.f64,
};
const schema = new InputSchema(fields);
const value = fc.oneof(
  fc.double(),
  fc.integer(),
  fc.integer({ min: -3, max: 3 }),
  fc.nat(31).map((bit) => 2 ** bit),
);
const change = fc.tuple(
  fc.dictionary(fc.constantFrom(...Object.keys(fields)), value, { maxKeys: 2 }),
  fc.constantFrom(0, 0, 0, 1, 300),
);

test('any run of inputs comes back as it was, from any tick on', () => {
  const property = fc.property(
    fc.array(change, { maxLength: 60, size: 'max' }),
    fc.nat(),
    fc.nat(),
    (changes, a, b) => {
      const log = new SeatLog(0, schema.neutral);
      const held = {};
      for (const [changed, commands] of changes) {
        const last = log.at(log.received - 1);
        log.append(schema.sample(Object.assign(held, changed), last.commandCount + commands, last));
      }
      const [from, known] = [a % (log.received + 1), b % (log.received + 1)].sort((x, y) => x - y);
      const writer = new BitWriter();
      writeInputs(writer, schema, log, from, log.received, log.at(from - 1));
      const reader = new BitReader(writer.finish());
      const inputs = readInputs(reader, schema, log.at(from - 1), log.received - from, known - from);
      expect(reader.finish()).toBe(true);
      expect(inputs).toEqual(changes.map((_, tick) => log.at(tick)).slice(known));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('random bits are refused, or give valid inputs for exactly the ticks asked for', () => {
  let accepted = 0;
  const property = fc.property(fc.uint8Array({ maxLength: 40, size: 'max' }), fc.nat(20), (bytes, count) => {
    const reader = new BitReader(bytes);
    const inputs = readInputs(reader, schema, schema.neutral, count, 0);
    if (reader.failed) return;
    accepted++;
    expect(inputs).toHaveLength(count);
    for (const input of inputs) expect(schema.sample(input.values, input.commandCount, input)).toBe(input);
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(100);
});
