// Figures as short texts.
import type { PeerId } from '../peer/types.js';

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

export function showBytes(bytes: number): string {
  const [unit, size] = bytes >= 1e6 ? ['MB', 1e6] : bytes >= 1e3 ? ['kB', 1e3] : ['B', 1];
  return `${(bytes / size).toFixed(bytes === 0 || bytes / size >= 100 ? 0 : 1)} ${unit}`;
}

export function showScalar(value: number | boolean): string {
  return String(typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value);
}

export function shortId(peer: PeerId): string {
  return peer.slice(0, 6);
}
