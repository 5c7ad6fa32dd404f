// What a player may issue as a command, in a match and in a room alike.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import { encodeValue } from '../wire/value.js';
import { MAX_COMMAND_BYTES, MAX_COMMAND_NAME_LENGTH } from './limits.js';

/** Checks a command, and encodes its data. */
export function commandData(name: string, value: unknown): Uint8Array {
  checkOption.text("A command's name", name, MAX_COMMAND_NAME_LENGTH);
  const data = encodeValue(value, `the data of "${name}"`);
  if (data.length <= MAX_COMMAND_BYTES) return data;
  const sizes = `at most ${MAX_COMMAND_BYTES} bytes, and "${name}" has ${data.length}`;
  throw new PlaymeshError('too-large', `A command holds ${sizes}. Send it in parts.`);
}

export function backlogFull(): PlaymeshError {
  return new PlaymeshError('backlog-full', 'Commands are issued faster than they can be sent. Issue fewer.');
}
