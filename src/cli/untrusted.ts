// Printing what strangers wrote, so that it can neither drive the terminal nor fill it.

const MAX_DEPTH = 16;
const MAX_VALUES = 10_000;
const MAX_TEXT_LENGTH = 4096;

/** Escapes control characters, line breaks and those that reorder text. JSON stays JSON. */
export function printable(text: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) => char.split('').map(escape).join(''));
}

/** Plain data in a form that JSON can hold. It may have cycles, or share its parts to seem small, so it is cut off. */
export function jsonable(root: unknown): unknown {
  let budget = MAX_VALUES;
  const convert = (value: unknown, depth: number): unknown => {
    if (--budget < 0 || depth > MAX_DEPTH) return '…';
    if (typeof value === 'bigint') return convert(String(value), depth);
    if (typeof value === 'string') return shortened(value);
    if (typeof value !== 'object' || value === null) return value ?? null;
    const isList = Symbol.iterator in value;
    const entries: [string, unknown][] = [];
    for (const item of isList ? (value as Iterable<unknown>) : Object.entries(value)) {
      const [key, child] = isList ? ['', item] : (item as [string, unknown]);
      entries.push([shortened(key), convert(child, depth + 1)]);
      if (budget < 0) break;
    }
    return isList ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  };
  return convert(root, 0);
}

function shortened(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
}
