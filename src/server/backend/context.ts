// What the code of a route is given to work with.
import { randomBytes } from 'node:crypto';
import type { SelectQueryBuilder } from 'kysely';
import type { Logger } from 'pino';
import type { HubCore } from '../../hub/hub.js';
import type { CheckedInputOf, Operation, OutputOf } from '../../social/api/operation.js';
import type { HubEvents } from '../../social/events.js';
import type { AccountRow, Db } from './database/tables.js';
import type { Judge } from './judge/judge.js';
import type { Topics } from './local-bus.js';
import type { Settings } from './options.js';
import type { Usage } from './usage.js';

export interface Backend {
  readonly settings: Settings;
  readonly core: HubCore;
  readonly bus: Topics;
  readonly log: Logger;
  readonly judge: Judge;
  readonly usage: Usage;
  /** `job` may run several times, so whatever reaches beyond the database belongs in `tell` or `after`. */
  transact<Result>(job: (work: Work) => Promise<Result>): Promise<Result>;
}

/** One transaction. */
export interface Work {
  readonly backend: Backend;
  readonly db: Db;
  readonly nowMs: number;
  /** Once it is committed, tells these accounts' peers, on whichever hub they are. */
  tell<Name extends keyof HubEvents>(accounts: readonly string[], name: Name, event: HubEvents[Name]): void;
  after(run: () => unknown): void;
}

/** A transaction on behalf of a player. */
export interface Call extends Work {
  readonly me: AccountRow;
  readonly player: string;
  readonly peer: string;
}

type ContextOf<Op extends Operation> = Op['role'] extends 'player' | 'member' ? Call : Work;

/** For a route with slow steps, such as hashing a password, which must not hold up a transaction. */
export interface Visit<Context = Call> {
  readonly backend: Backend;
  readonly address: string | undefined;
  /** For a route that begins with a slow step, which a banned caller must not be able to set off. */
  checkCaller(): Promise<void>;
  /** Checks the caller again each time. */
  transact<Result>(job: (context: Context) => Promise<Result>): Promise<Result>;
}

export type Handler<Op extends Operation> =
  | ((context: ContextOf<Op>, input: CheckedInputOf<Op>) => Promise<OutputOf<Op>>)
  | { readonly inSteps: (visit: Visit<ContextOf<Op>>, input: CheckedInputOf<Op>) => Promise<OutputOf<Op>> };

export type Handlers<Area extends Record<string, Operation>> = { readonly [Verb in keyof Area]: Handler<Area[Verb]> };

export const DONE = {};

export function newId(): string {
  return randomBytes(12).toString('hex');
}

export async function countOf<Tables, Name extends keyof Tables>(
  query: SelectQueryBuilder<Tables, Name, object>,
): Promise<number> {
  const row = await query.select((eb) => eb.fn.countAll().as('count')).executeTakeFirstOrThrow();
  return (row as { count: number }).count;
}
