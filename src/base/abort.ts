// Waits that a caller can abort.
import type { Cancel } from './env.js';
import { PlaymeshError } from './errors.js';

/** Calls `abort` when the signal fires, or at once if it has. */
export function onAbort(signal: AbortSignal | undefined, what: string, abort: (error: PlaymeshError) => void): Cancel {
  const fire = (): void => abort(abortError(signal!, what));
  if (signal?.aborted) fire();
  else signal?.addEventListener('abort', fire, { once: true });
  return () => signal?.removeEventListener('abort', fire);
}

export function throwIfAborted(signal: AbortSignal | undefined, what: string): void {
  if (signal?.aborted) throw abortError(signal, what);
}

function abortError({ reason }: AbortSignal, what: string): PlaymeshError {
  return new PlaymeshError('aborted', `${what} was aborted by its signal.`, { cause: reason });
}
