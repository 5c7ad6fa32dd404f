// Passwords are kept as scrypt hashes, each with its costs, so that a later release can raise them.
import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { Refusal } from '../refusal.js';

/** One of the settings that OWASP lists as equal, chosen for needing only 16 MiB. */
const COSTS = { N: 2 ** 14, r: 8, p: 5 };
/** They share four threads with the file system, and a longer queue would only time out. */
const MAX_HASHING = 32;
let hashing = 0;

async function derive(password: string, salt: Buffer, costs: typeof COSTS): Promise<Buffer> {
  if (hashing >= MAX_HASHING) throw new Refusal('rate-limited', 'Too many are signing in at once. Try again.');
  hashing++;
  return new Promise<Buffer>((resolve, reject) => {
    scrypt(password.normalize('NFKC'), salt, 32, costs, (error, key) => (error ? reject(error) : resolve(key)));
  }).finally(() => hashing--);
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  const key = await derive(password, salt, COSTS);
  return ['scrypt', COSTS.N, COSTS.r, COSTS.p, salt.toString('base64'), key.toString('base64')].join('$');
}

export async function isPassword(password: string, hash: string): Promise<boolean> {
  const [, N, r, p, salt = '', key = ''] = hash.split('$');
  const derived = await derive(password, Buffer.from(salt, 'base64'), { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(key, 'base64'));
}
