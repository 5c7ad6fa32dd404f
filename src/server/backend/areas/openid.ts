// Signing in with an OpenID Connect provider: the authorization code flow, with PKCE, a state and a nonce.
//
// The provider sends the browser back to the game, which hands the address on. So an answer counts only on the device
// that asked for it, and a link that is sent to somebody else signs nobody in.
import { randomInt } from 'node:crypto';
import type { Configuration } from 'openid-client';
import { PlaymeshError } from '../../../base/errors.js';
import type { Account } from '../../../social/api/accounts.js';
import { name as Name } from '../../../social/api/fields.js';
import type { Backend, Call, Visit } from '../context.js';
import { found, Refusal } from '../refusal.js';
import type { OpenIdProvider } from '../types.js';
import { attachDevice, describeAccount, isNameFree, nameGuest } from './devices.js';

const SIGN_IN_PATIENCE_MS = 600_000;
const PROVIDER_PATIENCE_SECONDS = 10;

const discovered = new WeakMap<OpenIdProvider, Promise<Configuration>>();

export async function startOpenId(visit: Visit, input: { provider: string }): Promise<{ url: string }> {
  await visit.checkCaller();
  const provider = providerNamed(visit.backend, input.provider);
  const [client, configuration] = await Promise.all([import('openid-client'), discover(visit.backend, provider)]);
  const [state, nonce, verifier] = [client.randomState(), client.randomNonce(), client.randomPKCECodeVerifier()];
  await visit.transact(({ db, player, nowMs }) => {
    const pending = { provider: provider.name, state, nonce, verifier, untilMs: nowMs + SIGN_IN_PATIENCE_MS };
    const insert = db.insertInto('signIns').values({ player, ...pending });
    return insert.onConflict((conflict) => conflict.column('player').doUpdateSet(pending)).execute();
  });
  const challenge = {
    code_challenge: await client.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  };
  const parameters = { redirect_uri: provider.redirectUri, scope: 'openid profile', state, nonce, ...challenge };
  return { url: client.buildAuthorizationUrl(configuration, parameters).href };
}

export async function finishOpenId(
  visit: Visit,
  input: { url: string; name?: string; device?: string },
): Promise<Account> {
  const answer = new URL(input.url).searchParams;
  const pending = await visit.transact(async (call) => {
    // The code is good only once, so the name is checked before it is spent.
    if (input.name !== undefined && call.me.name === null && !(await isNameFree(call, input.name))) {
      throw new Refusal('name-taken', 'That name is taken. Choose another, or give none.', 'name');
    }
    const own = call.db.deleteFrom('signIns').where('player', '=', call.player).where('untilMs', '>', call.nowMs);
    return own
      .where('state', '=', encodeURIComponent(answer.get('state') ?? ''))
      .returningAll()
      .executeTakeFirst();
  });
  if (!pending)
    throw new Refusal('sign-in-failed', 'This device has no such sign-in under way. Start it again.', 'url');
  const provider = providerNamed(visit.backend, pending.provider);
  const [client, configuration] = await Promise.all([import('openid-client'), discover(visit.backend, provider)]);
  const checks = { expectedState: pending.state, expectedNonce: pending.nonce, pkceCodeVerifier: pending.verifier };
  const returned = Object.assign(new URL(provider.redirectUri), { search: answer.toString() });
  const tokens = await client.authorizationCodeGrant(configuration, returned, checks).catch((error: unknown) => {
    visit.backend.log.warn({ err: error, provider: provider.name }, 'a sign-in failed');
    throw new Refusal('sign-in-failed', 'The provider did not confirm this sign-in. Start it again.', 'url');
  });
  const { iss: issuer, sub: subject, preferred_username: suggestion } = tokens.claims()!;

  return visit.transact(async (call) => {
    const { db, me } = call;
    const known = await db
      .selectFrom('identities')
      .select('account')
      .where('issuer', '=', issuer)
      .where('subject', '=', subject)
      .executeTakeFirst();
    if (known) await attachDevice(call, known.account, input.device);
    else {
      if (me.name === null)
        await nameGuest(call, input.name ?? (await freeNameLike(call, suggestion)), null, input.device);
      await db.insertInto('identities').values({ issuer, subject, account: me.id }).execute();
    }
    return describeAccount(call, known?.account ?? me.id);
  });
}

async function freeNameLike(call: Call, suggestion: unknown): Promise<string> {
  const liked = Name.max(24).safeParse(suggestion).data;
  for (let name = liked; ; name = `${liked ?? 'Player'} ${randomInt(100_000, 1_000_000)}`) {
    if (name !== undefined && (await isNameFree(call, name))) return name;
  }
}

function providerNamed({ settings }: Backend, name: string): OpenIdProvider {
  return found(
    settings.openId.find((each) => each.name === name),
    'such provider on this hub',
    'provider',
  );
}

/** On first use, so that a provider which is down does not keep the hub from starting. */
function discover({ log }: Backend, provider: OpenIdProvider): Promise<Configuration> {
  const ask = async (): Promise<Configuration> => {
    const client = await import('openid-client');
    const { issuer, clientId, clientSecret } = provider;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the options allow plain HTTP only on this machine
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    const proof = clientSecret === undefined ? client.None() : client.ClientSecretBasic(clientSecret);
    return client.discovery(new URL(issuer), clientId, undefined, proof, {
      execute,
      timeout: PROVIDER_PATIENCE_SECONDS,
    });
  };
  const configuration =
    discovered.get(provider) ??
    ask().catch((error: unknown) => {
      discovered.delete(provider);
      log.error({ err: error, provider: provider.name }, 'an OpenID provider cannot be reached');
      throw new PlaymeshError('hub-busy', 'The provider cannot be reached. Try later.');
    });
  discovered.set(provider, configuration);
  return configuration;
}
