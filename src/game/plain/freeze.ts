// Freezing data that a game may read but must not change, so that a slip throws where it is made.

import { PlaymeshError } from '../../base/errors.js';

/** The elements of a typed array cannot be frozen, and stay writable. */
export function deepFreeze(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  const found = new Set<object>([value]);
  const meet = (child: unknown): void => {
    if (typeof child === 'object' && child !== null) found.add(child);
  };
  for (const object of found) {
    if (ArrayBuffer.isView(object)) continue;
    if (object instanceof Map || object instanceof Set) {
      for (const entry of object.entries()) entry.forEach(meet);
      // Freezing does not reach a collection's entries, so hidden properties shadow the methods that change them.
      for (const method of [object instanceof Map ? 'set' : 'add', 'delete', 'clear']) {
        Reflect.defineProperty(object, method, { value: refuseChange });
      }
    }
    Object.values(object).forEach(meet);
    Object.freeze(object);
  }
}

function refuseChange(): never {
  throw new PlaymeshError('frozen', 'This Map or Set is read-only. Change a copy, such as new Map(original).');
}
