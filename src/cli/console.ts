// What the commands that run for long print. Strangers' words may be part of it.
import { printable } from './untrusted.js';

export function say(line: string): void {
  console.log(printable(line));
}

export function report({ message, cause }: Error): void {
  const trace = cause instanceof Error ? (cause.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
  console.error([`error: ${message}`, ...trace].map(printable).join('\n'));
}
