// A turn is all that goes into one tick from outside. A simulation that is given the same turns computes the same room.
import type { Input, InputSchema } from '../../game/input.js';
import type { Command } from '../../game/runner.js';
import { type Codec, list, struct, varint } from '../../wire/codec.js';
import type { Move } from '../moves.js';
import { command, MAX_SEATS, seat, SeatChange } from '../protocol.js';

export interface Turn {
  readonly changes: readonly SeatChange[];
  /** Only of the seats whose move differs from their last. */
  readonly moves: readonly (Move & { readonly seat: number })[];
  /** By seat, and then by number. */
  readonly commands: readonly (Command & { readonly number: number })[];
}

export function turnCodec(schema: InputSchema): Codec<Turn> {
  return struct({
    changes: list(SeatChange, 4 * MAX_SEATS),
    moves: list(struct({ seat, lag: varint(), input: inputCodec(schema) }), MAX_SEATS),
    commands: list(struct({ seat, ...command }), Infinity),
  });
}

export function inputCodec(schema: InputSchema): Codec<Input> {
  return {
    write(writer, { codes }) {
      schema.types.forEach(({ maxCode }, field) => writer[maxCode === undefined ? 'f64' : 'varint'](codes[field]!));
    },
    read(reader) {
      const codes = schema.types.map((type) =>
        type.maxCode === undefined ? type.toCode(reader.f64() || 0) : reader.varint(type.maxCode),
      );
      return schema.fromCodes(codes, 0);
    },
  };
}
