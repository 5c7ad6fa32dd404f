// Weighs a run of inputs by field. It follows `readInputs`, but needs no earlier input, since it wants only lengths.
import type { InputSchema } from '../../game/input.js';
import { readUncheckedCode } from '../../sync/input-coding.js';
import type { BitReader } from '../../wire/bits.js';
import { type Weights, weighNamed } from './scale.js';

/** A field's bits include the one that says whether it changed. */
export function weighInputs(reader: BitReader, { names, types }: InputSchema): Weights {
  const bits = types.map(() => 0);
  const changed: boolean[] = [];
  for (let isFirst = true; reader.flag(); isFirst = false) {
    reader.golomb(0);
    const repeats = !isFirst && reader.flag();
    if (!repeats && reader.flag()) reader.golomb(0);
    types.forEach((type, field) => {
      const start = reader.bitsRead;
      if (!repeats) changed[field] = reader.flag();
      if (changed[field]) readUncheckedCode(reader, type, 0, 0);
      bits[field]! += reader.bitsRead - start;
    });
  }
  return names.map((name, field) => [`input.${name}`, bits[field]! / 8]);
}

/** The engine's own commands have no name, and count as framing. */
export function weighCommand(command: { name: string; data: Uint8Array }): Weights {
  return command.name === '' ? [] : [weighNamed('command', command)];
}
