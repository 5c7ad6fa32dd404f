// Reading the values of flags. What these throw, commander prints after the flag's name.
import { InvalidArgumentError, Option } from 'commander';
import { closest, distance } from 'fastest-levenshtein';
import { DAY_MS } from '../base/time.js';

const MAX_TYPOS = 2;

/** Commander suggests a spelling for commands and flags, but not for a flag's value. */
export function choiceOf(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    if (choices.includes(text)) return text;
    const nearest = closest(text.toLowerCase(), choices);
    const suggestion = distance(text.toLowerCase(), nearest) <= MAX_TYPOS ? ` (Did you mean ${nearest}?)` : '';
    throw new InvalidArgumentError(`Give one of: ${choices.join(', ')}.${suggestion}`);
  });
}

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

export function parseJsonLike(example: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as ${example}.`);
  }
}

export function parseJson(text: string): unknown {
  return parseJsonLike(`'{"map":"dunes"}'`, text);
}
