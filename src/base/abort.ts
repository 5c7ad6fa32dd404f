// Waits that a caller can abort.
import type { Cancel } from './env.js';
import { PlaymeshError } from './errors.js';

/** Calls `abort` when the signal fires, or at once if it has. */
export function onAbort(signal: AbortSignal | undefined, what: string, abort: (error: PlaymeshError) => void): Cancel {
  const fire = (): void =>
    abort(new PlaymeshError('aborted', `${what} was aborted by its signal.`, { cause: signal?.reason }));
  if (signal?.aborted) fire();
  else signal?.addEventListener('abort', fire, { once: true });
  return () => signal?.removeEventListener('abort', fire);
}
