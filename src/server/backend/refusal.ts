// A request that is turned down. Throwing one undoes the transaction, and becomes a 4xx answer.
import { PlaymeshError } from '../../base/errors.js';

const STATUSES = {
  'bad-request': 400,
  'bad-token': 401,
  'wrong-password': 401,
  'bad-signature': 401,
  'sign-in-failed': 401,
  forbidden: 403,
  banned: 403,
  'sign-up-required': 403,
  'product-key-required': 403,
  'not-found': 404,
  'wrong-method': 405,
  conflict: 409,
  'name-taken': 409,
  'key-reused': 409,
  'insufficient-funds': 409,
  'limit-reached': 409,
  'too-large': 413,
  'rate-limited': 429,
} as const;

export class Refusal extends PlaymeshError {
  readonly status: (typeof STATUSES)[keyof typeof STATUSES];
  /** The part of the request that is at fault, such as `goods.coins`. */
  readonly field: string | undefined;

  constructor(code: keyof typeof STATUSES, message: string, field?: string) {
    super(code, message);
    this.status = STATUSES[code];
    this.field = field;
  }
}

export function found<Row>(row: Row | undefined, what: string, field?: string): Row {
  if (row === undefined) throw new Refusal('not-found', `There is no ${what}.`, field);
  return row;
}

/** Call it before adding one more. */
export function checkRoom(count: number, limit: number, what: string): void {
  if (count >= limit) throw new Refusal('limit-reached', `There can be at most ${limit} ${what}.`);
}
