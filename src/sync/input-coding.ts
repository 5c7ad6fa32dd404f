// A run of inputs as bits. Only the ticks that differ from the one before are sent, and of those only the fields that do.
import type { Input, InputSchema } from '../game/input.js';
import type { ScalarType } from '../game/scalars.js';
import { bitLength, type BitReader, type BitWriter, golombLength, unzigzag, zigzag } from '../wire/bits.js';
import type { SeatLog } from './seat-log.js';

/** A field this narrow is cheaper to send whole than to describe. */
const NARROW_BITS = 4;
const STEP_ORDER = 2;
const LARGEST_STEP = 1 << 20;

/** Writes the ticks from `from` up to `to`, for a reader that knows `base`, the input before them. */
export function writeInputs(
  writer: BitWriter,
  schema: InputSchema,
  log: Pick<SeatLog, 'at'>,
  from: number,
  to: number,
  base: Input,
): void {
  let before = base;
  let beforeThat: Input | undefined;
  let cursor = from;
  for (let tick = from; tick < to; tick++) {
    const input = log.at(tick);
    if (input === before) continue;
    writer.flag(true);
    writer.golomb(tick - cursor, 0);
    const commands = input.commandCount - before.commandCount;
    // A moving stick changes the same fields tick after tick.
    const repeats = beforeThat !== undefined && writer.flag(commands === 0 && changeAlike(beforeThat, before, input));
    if (!repeats && writer.flag(commands > 0)) writer.golomb(commands - 1, 0);
    for (let field = 0; field < schema.types.length; field++) {
      const was = before.codes[field]!;
      const code = input.codes[field]!;
      if (!repeats) writer.flag(code !== was);
      if (code !== was) writeCode(writer, schema.types[field]!, was, code, schema.neutral.codes[field]!);
    }
    beforeThat = before;
    before = input;
    cursor = tick + 1;
  }
  writer.flag(false);
}

/** Reads `count` ticks and returns all but the first `skip`. The result means nothing if the reader has failed. */
export function readInputs(reader: BitReader, schema: InputSchema, base: Input, count: number, skip: number): Input[] {
  const inputs: Input[] = [];
  const codes = base.codes.slice();
  const changed: boolean[] = [];
  let { commandCount } = base;
  // Most of a packet repeats the last one, so an input is built only when a new tick needs it.
  let current: Input | undefined = base;
  for (let cursor = 0, filled = 0; ;) {
    const changes = reader.flag();
    const until = changes ? cursor + reader.golomb(0) : count;
    if (changes && until >= count) reader.fail();
    if (reader.failed) return inputs;
    for (filled = Math.max(filled, skip); filled < until; filled++) {
      inputs.push((current ??= schema.fromCodes(codes.slice(), commandCount)));
    }
    if (!changes) return inputs;
    const repeats = cursor > 0 && reader.flag();
    if (!repeats && reader.flag()) commandCount += reader.golomb(0) + 1;
    for (let field = 0; field < codes.length; field++) {
      if (!repeats) changed[field] = reader.flag();
      if (changed[field])
        codes[field] = readCode(reader, schema.types[field]!, codes[field]!, schema.neutral.codes[field]!);
    }
    current = undefined;
    cursor = until + 1;
  }
}

function changeAlike(first: Input, second: Input, third: Input): boolean {
  for (let field = 0; field < second.codes.length; field++) {
    const code = second.codes[field];
    if ((first.codes[field] === code) !== (third.codes[field] === code)) return false;
  }
  return true;
}

/** A wide field may be a stick or a mask of buttons. It goes as a step, whole, as one flipped bit or as "let go". */
function writeCode(writer: BitWriter, { bits, maxCode }: ScalarType, was: number, code: number, neutral: number): void {
  if (maxCode === undefined) return writeFloat(writer, code, bits);
  if (bits === 1) return;
  if (bits <= NARROW_BITS) return writer.bits(code, bits);
  const step = zigzag(code - was) - 1;
  const flipped = code ^ was;
  const isFlip = (flipped & (flipped - 1)) === 0;
  const otherBits = code === neutral ? 2 : isFlip ? 2 + bitLength(bits - 1) : 1 + bits;
  if (writer.flag(step < LARGEST_STEP && golombLength(step, STEP_ORDER) <= otherBits)) writer.golomb(step, STEP_ORDER);
  else if (writer.flag(code !== neutral && !isFlip)) writer.bits(code, bits);
  else if (writer.flag(code !== neutral)) writer.bits(bitLength(flipped) - 1, bitLength(bits - 1));
}

function readCode(reader: BitReader, type: ScalarType, was: number, neutral: number): number {
  const code = readUncheckedCode(reader, type, was, neutral);
  return type.maxCode === undefined || (code >= 0 && code <= type.maxCode) ? code : reader.fail();
}

/** How many bits it takes does not depend on `was` or `neutral`. */
export function readUncheckedCode(
  reader: BitReader,
  { bits, maxCode }: ScalarType,
  was: number,
  neutral: number,
): number {
  if (maxCode === undefined) return readFloat(reader, bits);
  if (bits <= NARROW_BITS) return bits === 1 ? 1 - was : reader.bits(bits);
  if (reader.flag()) return was + unzigzag(reader.golomb(STEP_ORDER) + 1);
  if (reader.flag()) return reader.bits(bits);
  return reader.flag() ? (was ^ (1 << reader.bits(bitLength(bits - 1)))) >>> 0 : neutral;
}

const floatBytes = new DataView(new ArrayBuffer(8));

function writeFloat(writer: BitWriter, value: number, bits: number): void {
  if (bits === 32) floatBytes.setFloat32(0, value);
  else floatBytes.setFloat64(0, value);
  for (let offset = 0; offset < bits / 8; offset += 4) writer.bits(floatBytes.getUint32(offset), 32);
}

function readFloat(reader: BitReader, bits: number): number {
  for (let offset = 0; offset < bits / 8; offset += 4) floatBytes.setUint32(offset, reader.bits(32));
  const value = bits === 32 ? floatBytes.getFloat32(0) : floatBytes.getFloat64(0);
  return Number.isFinite(value) ? value + 0 : reader.fail();
}
