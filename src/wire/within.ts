// Plain data that a user gives, and that must fit a limit on the wire.
import { PlaymeshError } from '../base/errors.js';
import { encodeValue } from './value.js';

export function encodeWithin(value: unknown, name: string, maxBytes: number, advice = 'Pass less'): Uint8Array {
  const bytes = encodeValue(value, name);
  if (bytes.length <= maxBytes) return bytes;
  throw new PlaymeshError('too-large', `${name} may take ${maxBytes} bytes, and takes ${bytes.length}. ${advice}.`);
}
