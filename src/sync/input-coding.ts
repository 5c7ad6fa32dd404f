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
  log: SeatLog,
  from: number,
  to: number,
  base: Input,
): void {
  let before = base;
  let cursor = from;
  for (let tick = from; tick < to; tick++) {
    const input = log.at(tick);
    if (input === before) continue;
    writer.flag(true);
    writer.golomb(tick - cursor, 0);
    const commands = input.commandCount - before.commandCount;
    if (writer.flag(commands > 0)) writer.golomb(commands - 1, 0);
    for (let field = 0; field < schema.types.length; field++) {
      const [was, code] = [before.codes[field]!, input.codes[field]!];
      if (writer.flag(code !== was)) writeCode(writer, schema.types[field]!, was, code);
    }
    before = input;
    cursor = tick + 1;
  }
  writer.flag(false);
}

/** Reads `count` ticks and returns all but the first `skip`. The result means nothing if the reader has failed. */
export function readInputs(reader: BitReader, schema: InputSchema, base: Input, count: number, skip: number): Input[] {
  const inputs: Input[] = [];
  const codes = base.codes.slice();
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
    if (reader.flag()) commandCount += reader.golomb(0) + 1;
    for (let field = 0; field < codes.length; field++) {
      if (reader.flag()) codes[field] = readCode(reader, schema.types[field]!, codes[field]!);
    }
    current = undefined;
    cursor = until + 1;
  }
}

/** A wide field may be a stick or a mask of buttons, so it goes as a step, one flipped bit or whole: the shortest. */
function writeCode(writer: BitWriter, { bits, maxCode }: ScalarType, was: number, code: number): void {
  if (maxCode === undefined) return writeFloat(writer, code, bits);
  if (bits === 1) return;
  if (bits <= NARROW_BITS) return writer.bits(code, bits);
  const step = zigzag(code - was) - 1;
  const flipped = code ^ was;
  const isFlip = (flipped & (flipped - 1)) === 0;
  const otherBits = 1 + (isFlip ? bitLength(bits - 1) : bits);
  if (writer.flag(step < LARGEST_STEP && golombLength(step, STEP_ORDER) <= otherBits)) writer.golomb(step, STEP_ORDER);
  else if (writer.flag(isFlip)) writer.bits(bitLength(flipped) - 1, bitLength(bits - 1));
  else writer.bits(code, bits);
}

function readCode(reader: BitReader, { bits, maxCode }: ScalarType, was: number): number {
  if (maxCode === undefined) return readFloat(reader, bits);
  let code: number;
  if (bits === 1) code = 1 - was;
  else if (bits <= NARROW_BITS) code = reader.bits(bits);
  else if (reader.flag()) code = was + unzigzag(reader.golomb(STEP_ORDER) + 1);
  else code = reader.flag() ? (was ^ (1 << reader.bits(bitLength(bits - 1)))) >>> 0 : reader.bits(bits);
  return code >= 0 && code <= maxCode ? code : reader.fail();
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
