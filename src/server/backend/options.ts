// The options of `startHub` that concern the backend and its operation, with their defaults.
import { isIP } from 'node:net';
import { z } from 'zod';
import { PlaymeshError } from '../../base/errors.js';
import { DAY_MS } from '../../base/time.js';
import { Goods, Offer } from '../../social/api/economy.js';
import { slug } from '../../social/api/fields.js';
import type { BackendOptions } from './types.js';

export const LOG_LEVELS = ['silent', 'error', 'warn', 'info', 'debug'] as const;

const MB = 1024 * 1024;
const ms = z.int().min(1).max(DAY_MS);
const isNetwork = (text: string): boolean => {
  const [address = '', bits = '0', ...rest] = text.split('/');
  return (
    isIP(address) !== 0 && /^\d+$/.test(bits) && Number(bits) <= (isIP(address) === 4 ? 32 : 128) && rest.length === 0
  );
};
const areDistinct = (keys: readonly string[]): boolean => new Set(keys).size === keys.length;

const Provider = z.strictObject({
  name: slug,
  issuer: z
    .url({ protocol: /^https?$/ })
    .refine(
      (url) => /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/])/.test(`${url}/`),
      'must use HTTPS, except on this machine',
    ),
  clientId: z.string().min(1),
  clientSecret: z.string().min(1).optional(),
  redirectUri: z.url(),
});

const Settings = z
  .object({
    databaseUrl: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must begin with postgres://')
      .optional(),
    redisUrl: z.url({ protocol: /^rediss?$/, error: 'must be a URL that begins with redis://' }).optional(),
    adminToken: z
      .string()
      .regex(/^[!-~]{16,256}$/, 'must be 16 to 256 printable ASCII characters')
      .optional(),
    origins: z.array(z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin)).optional(),
    trustProxy: z
      .array(z.string().refine(isNetwork, 'must be an address, or a network such as 10.0.0.0/8'))
      .default(['127.0.0.1', '::1']),
    log: z.enum(LOG_LEVELS).default('warn'),
    requireProductKey: z.boolean().default(false),
    openId: z
      .array(Provider)
      .refine((providers) => areDistinct(providers.map(({ name }) => name)), 'must not have a name twice')
      .default([]),
    games: z.array(z.string().min(1)).optional(),
    judge: z
      .strictObject({ timeMs: ms.default(30_000), memoryMb: z.int().min(32).max(65_536).default(256) })
      .prefault({}),
    patience: z.strictObject({ reportMs: ms.default(60_000), lobbyMs: ms.default(10_000) }).prefault({}),
    currencies: z.array(slug).default(['coins']),
    shop: z
      .array(Offer)
      .refine((offers) => areDistinct(offers.map(({ sku }) => sku)), 'must not have a sku twice')
      .default([]),
    rewards: z.strictObject({ signUp: Goods.default({}), win: Goods.default({}) }).prefault({}),
    paymentSecret: z
      .string()
      .regex(/^(whsec_)?[A-Za-z0-9+/]{22,}={0,2}$/, 'must be at least 16 bytes in base64, with or without "whsec_"')
      .optional(),
    modStorage: z
      .strictObject({
        bytes: z
          .int()
          .min(0)
          .default(2048 * MB),
        bytesPerAccount: z
          .int()
          .min(0)
          .default(256 * MB),
      })
      .prefault({}),
  })
  .refine(({ redisUrl, databaseUrl }) => redisUrl === undefined || databaseUrl !== undefined, {
    path: ['redisUrl'],
    error: 'hubs that share Redis must share PostgreSQL too; set DATABASE_URL',
  });

export type Settings = z.output<typeof Settings>;
export const BACKEND_OPTIONS = Object.keys(Settings.shape);

/** No message repeats a value, since several are secrets. */
export function settle(options: BackendOptions): Settings {
  const { databaseUrl = process.env.DATABASE_URL, redisUrl = process.env.REDIS_URL } = options;
  const { data, error } = Settings.safeParse({
    ...options,
    databaseUrl: databaseUrl || undefined,
    redisUrl: redisUrl || undefined,
  });
  if (data) return data;
  const { path, message } = error.issues[0]!;
  throw new PlaymeshError('bad-option', `The hub's option ${path.join('.')} is wrong: ${message}.`);
}
