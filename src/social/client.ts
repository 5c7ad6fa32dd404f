// The hub's routes as typed functions: `area.verb(input)` is `POST /api/area/verb`.
import { PlaymeshError } from '../base/errors.js';
import type { InputOf, Operation, OutputOf } from './api/operation.js';

/** What the host supplies. */
export interface Web {
  /** `hubSocket` is the address of the hub's socket, below which the routes lie. Rejects with the hub's own error. */
  post(hubSocket: string, route: string, token: string, input: unknown): Promise<unknown>;
  base64(bytes: Uint8Array): string;
}

export type Caller = (route: string, input: unknown) => Promise<unknown>;

type Method<Op extends Operation> = (
  ...input: Record<string, never> extends InputOf<Op> ? [input?: InputOf<Op>] : [input: InputOf<Op>]
) => Promise<OutputOf<Op>>;

export type Client<Area extends Record<string, Operation>> = { readonly [Verb in keyof Area]: Method<Area[Verb]> };

/** A proxy, so that a page downloads no list of routes. */
export function clientOf<Area extends Record<string, Operation>>(area: string, call: Caller): Client<Area> {
  // With a `then`, returning it from an async function would call the hub.
  const get = (plain: object, verb: string | symbol): unknown =>
    typeof verb === 'symbol' || verb === 'then' || verb === 'toJSON' || verb in plain
      ? Reflect.get(plain, verb)
      : (input: unknown = {}) => call(`${area}/${verb}`, input);
  return new Proxy({}, { get }) as Client<Area>;
}

/** Whether trying again later may help. */
export function isPassing(error: unknown): boolean {
  return (
    error instanceof PlaymeshError && ['hub-unreachable', 'hub-busy', 'rate-limited', 'no-backend'].includes(error.code)
  );
}
