// Reading the values of flags. What these throw, commander prints after the flag's name.
import { InvalidArgumentError } from 'commander';
import { DAY_MS } from '../base/time.js';

export function wholeFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text.trim()) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  };
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

export function parseNumber(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give a plain number, such as 30.');
}

/** Gives milliseconds. */
export function parseSeconds(text: string): number {
  const ms = Math.round(1000 * parseNumber(text));
  if (ms <= DAY_MS) return ms;
  throw new InvalidArgumentError('The most is 86400 seconds, which is a day.');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Give JSON, such as \'{"map":"dunes"}\'.');
  }
}
