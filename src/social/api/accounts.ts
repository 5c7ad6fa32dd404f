// The routes of accounts.
import { z } from 'zod';
import { json, line, name, nothing, Person, playerId, slug, text, timeMs } from './fields.js';
import { operation } from './operation.js';

export const Account = Person.extend({
  hasPassword: z.boolean(),
  /** False only where the hub requires a product key, and this account has none. */
  mayPlay: z.boolean(),
  reputation: z.int(),
});
export type Account = z.output<typeof Account>;

const password = text(256).min(8);
/** What this device is called in the list of devices. */
const device = line(64).optional();
const Progress = z.object({ data: json, version: z.int() });

export const accounts = {
  me: operation('player', 'The account that this device is signed in to, or its guest account', nothing, Account),
  find: operation('player', 'An account by its name', z.strictObject({ name }), Person),
  signUp: operation(
    'player',
    'Gives the guest account a name and a password. It keeps all that it has',
    z.strictObject({ name, password, device }),
    Account,
  ),
  signIn: operation(
    'player',
    'Adds this device to an account',
    z.strictObject({ name, password: text(256), device }),
    Account,
  ),
  signOut: operation('member', 'Makes this device a guest again', nothing, Account),
  setPassword: operation(
    'member',
    'Sets the password. `current` is needed if there is one',
    z.strictObject({ password, current: text(256).optional() }),
    Account,
  ),
  providers: operation('anyone', 'The OpenID Connect providers', nothing, z.array(z.string())),
  startOpenId: operation(
    'player',
    "The address of a provider's sign-in page, which sends the browser back to the game",
    z.strictObject({ provider: slug }),
    z.object({ url: z.string() }),
  ),
  finishOpenId: operation(
    'player',
    'Signs in with the address that the browser came back to. An identity that is new joins this account',
    z.strictObject({ url: text(8192).pipe(z.url()), name: name.optional(), device }),
    Account,
  ),
  devices: operation(
    'member',
    'The devices that are signed in',
    nothing,
    z.array(z.object({ player: playerId, label: z.string(), sinceMs: timeMs, current: z.boolean() })),
  ),
  revokeDevice: operation('member', 'Signs a device out', z.strictObject({ player: playerId }), nothing),
  redeemKey: operation('player', 'Redeems a product key', z.strictObject({ key: text(64) }), Account),
  progress: operation('player', "The game's own data for this account. Version 0 means none", nothing, Progress),
  saveProgress: operation(
    'player',
    'Replaces that data. With `version`, only if no other device has saved since',
    z.strictObject({ data: json, version: z.int().min(0).optional() }),
    Progress.omit({ data: true }),
    64 * 1024,
  ),
};
