// Every route against every role and against bad bodies, all generated from /openapi.json.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onBothDatabases, openHub, rawRoutes, tokenOf } from './support.js';

const limits = { requestsPerSecondPerPlayer: 100_000, requestsPerSecondPerAddress: 100_000 };
/** As a proxy says it, so that the caller is not on the hub's own machine. */
const AFAR = { 'x-forwarded-for': '192.0.2.1' };

async function routesOf(url) {
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, entry]) => ({
      path,
      method,
      role: entry['x-role'],
      schema: entry.requestBody?.content['application/json'].schema,
    })),
  );
}

/** A value that fits, with `known` ids where an id is wanted. */
function exampleOf(schema, known, name = '') {
  if (schema.enum || schema.const) return schema.const ?? schema.enum[0];
  if (schema.oneOf) return exampleOf(schema.oneOf[0], known);
  if (schema.type === 'object')
    return Object.fromEntries(
      (schema.required ?? []).map((key) => [key, exampleOf(schema.properties[key], known, key)]),
    );
  if (schema.type !== 'string')
    return { integer: Math.max(1, schema.minimum ?? 0), boolean: true, array: [] }[schema.type] ?? null;
  const [, digits] = /\{(\d+)\}\$$/.exec(schema.pattern ?? '') ?? [];
  return known[name] ?? (digits ? 'a'.repeat(digits) : name === 'url' ? 'http://127.0.0.1/' : 'abcdefgh');
}

test('every route lets in the roles that its description names, and no other', async () => {
  const lab = await openHub({ limits, paymentSecret: 'A'.repeat(32) });
  const [guest, member, banned] = [await lab.guest(), await lab.member('Ada'), await lab.member('Bob')];
  const tokens = {
    guest: await tokenOf(lab, guest),
    member: await tokenOf(lab, member),
    banned: await tokenOf(lab, banned),
  };
  await lab.admin.ban({ account: banned.id });
  const forged = tokens.guest.replace(/\.[^.]+\./, `.${tokens.member.split('.')[1]}.`);
  const callers = { nobody: undefined, forged, ...tokens, admin: lab.hub.adminToken };
  const admitted = {
    anyone: Object.keys(callers),
    player: ['guest', 'member'],
    member: ['member'],
    monitor: ['admin'],
    admin: ['admin'],
    provider: [],
  };
  const routes = await routesOf(lab.url);
  expect(routes.length).toBeGreaterThan(90);
  // These two would change the callers' roles.
  const isLast = ({ path }) => ['/api/accounts/signOut', '/api/accounts/signUp'].indexOf(path) + 1;
  for (const { path, method, role, schema } of routes.sort((a, b) => isLast(a) - isLast(b))) {
    const letIn = [];
    for (const [caller, token] of Object.entries(callers)) {
      const headers = { ...AFAR, ...(token && { authorization: `Bearer ${token}` }) };
      const response = await fetch(lab.url + path, {
        method: method.toUpperCase(),
        headers,
        body: schema && JSON.stringify(exampleOf(schema, {})),
      });
      const text = await response.text();
      expect(response.status, `${path} as ${caller}: ${text}`).toBeLessThan(500);
      const { code, field } = response.ok ? {} : JSON.parse(text).error;
      if (field !== 'authorization' && !['bad-signature', 'banned', 'sign-up-required'].includes(code))
        letIn.push(caller);
    }
    expect(letIn, path).toEqual(admitted[role]);
  }
});

onBothDatabases((open) => {
  test('no value in any field of any route gives a 5xx, and a refused body names its field', async () => {
    const lab = await open({ limits });
    const [ada, bob] = await lab.members('Ada', 'Bob');
    const { id: lobby } = await ada.lobbies.create({ game: 'duel', name: 'x' });
    const { id: clan } = await ada.clans.create({ name: 'x' });
    const { id: tournament } = await ada.tournaments.create({ name: 'x', game: 'duel', format: 'round-robin' });
    const known = { account: bob.id, lobby, clan, tournament };
    const posts = {
      player: rawRoutes(lab.url, await tokenOf(lab, ada)),
      admin: rawRoutes(lab.url, lab.hub.adminToken),
    };
    const nasty = [
      '\0',
      '\ud800',
      `'"; --%_\\`,
      '',
      -1,
      2 ** 53 - 1,
      JSON.parse('{"__proto__": 1, "constructor": 1}'),
      { a: '\0' },
      [['\0']],
      null,
    ];
    const values = [...nasty, ...fc.sample(fc.jsonValue({ maxDepth: 2 }), { seed: 1, numRuns: 8 })];
    // Without those that hash a password, or that would undo the set-up.
    const routes = (await routesOf(lab.url)).filter(({ path }) =>
      /^\/api\/(?!.*\/(signUp|signOut|setPassword|leave|cancel|cancelTournament|ban)$)/.test(path),
    );
    let turn = 0;
    for (const { path, role, schema } of routes) {
      const post = posts[role === 'admin' ? 'admin' : 'player'];
      for (const field of [undefined, ...Object.keys(schema.properties)]) {
        // Text that no database takes goes into every field, and the other values take turns.
        for (const value of field
          ? [nasty[0], values[turn++ % values.length], values[turn++ % values.length]]
          : [undefined]) {
          const { status, error } = await post(path, { ...exampleOf(schema, known), ...(field && { [field]: value }) });
          const what = `${path} with ${field} ${JSON.stringify(value)}`;
          expect(status, what).toBeLessThan(500);
          if (status === 400) expect(error.message, what).toContain(error.field.split('.')[0]);
        }
      }
    }
  });
});

test('malformed, oversized and deeply nested bodies are refused by name', async () => {
  const lab = await openHub();
  const post = rawRoutes(lab.url, await tokenOf(lab, await lab.guest()));
  const answers = [];
  for (const body of [
    '{"data":',
    '[]',
    Uint8Array.of(34, 0xff, 34),
    '{"dta":1}',
    '{"data":1,"version":"1"}',
    `{"data":${'['.repeat(30_000)}${']'.repeat(30_000)}}`,
    `{"data":"${'x'.repeat(70_000)}"}`,
  ]) {
    const { status, error } = await post('/api/accounts/saveProgress', body);
    answers.push(`${status} ${error.field}`);
  }
  expect(answers).toEqual(['400 body', '400 body', '400 body', '400 dta', '400 version', '400 data', '413 body']);
  // A stream, which announces no length.
  const body = new Blob([new Uint8Array(40_000)]).stream();
  expect((await fetch(`${lab.url}/api/shop/list`, { method: 'POST', body, duplex: 'half' })).status).toBe(413);
  expect([(await post('/api/shop/steal')).status, (await fetch(`${lab.url}/api/shop/list`)).status]).toEqual([
    404, 405,
  ]);
});
