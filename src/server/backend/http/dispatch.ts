// One request to a declared route: who is calling, whether they may, what they sent, and the code that answers.
import type { IncomingMessage } from 'node:http';
import { Rations } from '../../../base/rations.js';
import type { HubLimits } from '../../../hub/limits.js';
import type { Operation, Role } from '../../../social/api/operation.js';
import { accountOfDevice, checkNotBanned, mayPlay } from '../areas/people.js';
import type { Backend, Call, Visit, Work } from '../context.js';
import { Refusal } from '../refusal.js';
import type { Session, Tokens } from '../tokens.js';
import { parseBody, readBody } from './bodies.js';

const MAX_PLAYERS = 65_536;
const BURST_SECONDS = 10;

export interface Route {
  readonly area: string;
  readonly operation: Operation;
  readonly handler:
    | ((context: Work, input: unknown) => Promise<unknown>)
    | { inSteps(visit: Visit<Work>, input: unknown): Promise<unknown> };
}

export class Dispatcher {
  readonly #backend: Backend;
  readonly #tokens: Tokens;
  readonly #rations: Rations;

  constructor(backend: Backend, tokens: Tokens, { requestsPerSecondPerPlayer: perSecond }: HubLimits) {
    this.#backend = backend;
    this.#tokens = tokens;
    this.#rations = new Rations(perSecond, BURST_SECONDS * perSecond, MAX_PLAYERS);
  }

  /** The body is read only once the caller is known. An answer passes through its schema, which drops all else. */
  async answer(
    { area, operation, handler }: Route,
    request: IncomingMessage,
    address: string | undefined,
  ): Promise<unknown> {
    const { role, input: schema, output, maxBytes } = operation;
    const backend = this.#backend;
    const session = await this.identify(role, request, address);
    const input = parseBody(schema, await readBody(request, maxBytes));
    const transact: Visit<Work>['transact'] = (job) =>
      backend.transact(async (work) => job(session ? await callOf(work, session, role, area) : work));
    const checkCaller = (): Promise<void> => transact(() => Promise.resolve());
    const result = await (typeof handler === 'function'
      ? transact((work) => handler(work, input))
      : handler.inSteps({ backend, address, checkCaller, transact }, input));
    return typeof output === 'string' ? result : output.parse(result);
  }

  /** Gives a session for the roles that have one. */
  async identify(role: Role, { headers }: IncomingMessage, address: string | undefined): Promise<Session | undefined> {
    if (role === 'anyone' || (role === 'monitor' && address === undefined)) return undefined;
    const [, token = ''] = /^bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    const session = await this.#tokens.sessionOf(token);
    const isForPlayers = role === 'player' || role === 'member';
    if (!session && !this.#tokens.isAdmin(token)) {
      const wanted = isForPlayers ? 'a session token that has not expired' : "the admin's token";
      throw new Refusal('bad-token', `authorization must be "Bearer" and ${wanted}.`, 'authorization');
    }
    if (isForPlayers !== (session !== undefined)) {
      throw new Refusal(
        'forbidden',
        `This route is for ${isForPlayers ? 'players' : "the hub's operator"}.`,
        'authorization',
      );
    }
    if (!session) return undefined;
    if (!this.#rations.take(session.player, performance.now()))
      throw new Refusal('rate-limited', 'This player makes too many requests. Wait a moment.');
    this.#backend.usage.count(session.player, 'requests', 1);
    return session;
  }
}

async function callOf(work: Work, { player, peer }: Session, role: Role, area: string): Promise<Call> {
  const me = await accountOfDevice(work, player);
  checkNotBanned(work, me);
  if (work.backend.core.isRevoked(player))
    throw new Refusal('banned', "The hub has revoked this player. Ask the hub's operator.");
  if (role === 'member' && me.name === null)
    throw new Refusal('sign-up-required', 'This is not for guests. Sign up or sign in first.');
  if (area !== 'accounts' && !mayPlay(work.backend, me))
    throw new Refusal('product-key-required', 'Redeem a product key first.');
  return { ...work, me, player, peer };
}
