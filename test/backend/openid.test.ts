// Signing in against a real OpenID Connect server on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { expect, onTestFinished, test, vi } from 'vitest';
import { onBothDatabases, refused } from './support.js';

const redirectUri = 'http://127.0.0.1:1/game/';

async function startProvider() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  const issuer = `http://127.0.0.1:${server.address().port}`;
  // It warns of every development default.
  const quiet = ['warn', 'info'].map((level) => vi.spyOn(console, level).mockImplementation(() => undefined));
  onTestFinished(() => quiet.forEach((spy) => spy.mockRestore()));
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'hub', client_secret: 'hush', redirect_uris: [redirectUri] }],
    claims: { openid: ['sub'], profile: ['preferred_username'] },
    conformIdTokenClaims: false,
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: sub }) }),
  });
  server.on('request', provider.callback());
  return { name: 'club', issuer, clientId: 'hub', clientSecret: 'hush', redirectUri };
}

/** Fills in the provider's forms as a browser would, and gives the address that it is sent back to. */
async function visit(player, login) {
  const cookies = new Map();
  let { url } = await player.accounts.startOpenId({ provider: 'club' });
  for (let body; !url.startsWith(redirectUri);) {
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      body,
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const [pair] of response.headers.getSetCookie().map((cookie) => cookie.split(';')))
      cookies.set(pair.split('=')[0], pair);
    const location = response.headers.get('location');
    body = location
      ? undefined
      : new URLSearchParams({
          prompt: /name="prompt" value="(\w+)"/.exec(await response.text())[1],
          login,
          password: 'any',
        });
    url = new URL(location ?? url, url).href;
  }
  return url;
}

onBothDatabases((open) => {
  test('an identity names a guest, signs in another device, and counts only on the device that asked', async () => {
    const { guest, member } = await open({ openId: [await startProvider()], log: 'error' });
    const [first, second, third] = [await guest(), await guest(), await guest()];
    expect(await first.accounts.providers()).toEqual(['club']);
    await first.accounts.saveProgress({ data: 7 });
    const url = await visit(first, 'ada');
    await second.accounts.startOpenId({ provider: 'club' });
    await refused(second.accounts.finishOpenId({ url }), 'sign-in-failed');
    expect(await first.accounts.finishOpenId({ url })).toMatchObject({ id: first.id, name: 'ada', hasPassword: false });
    await refused(first.accounts.finishOpenId({ url }), 'sign-in-failed');

    await refused(
      second.accounts.finishOpenId({ url: (await visit(second, 'ada')).replace('code=', 'code=x') }),
      'sign-in-failed',
    );
    await second.accounts.finishOpenId({ url: await visit(second, 'ada') });
    expect((await second.accounts.progress()).data).toBe(7);
    await member('Bob');
    expect((await third.accounts.finishOpenId({ url: await visit(third, 'bob') })).name).toMatch(/^bob \d+$/);
  });
});
