// The package as a user gets it: installed in an empty project, from a tarball and from git.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { builtinModules } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { inRepository } from '../../scripts/repository.js';
import { testHub, testPeer } from '../support/loopback.js';
import { env, INSTALL_TIMEOUT_MS, run } from './commands.js';
import { describeTemplates } from './templates.js';

const root = inRepository('.');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const { exports, version } = manifest;
/** npm installs every tool before it builds a package from git. The rest would only take time. */
const BUILD_TOOLS = /^(typescript-native|vite|uplot|@types\/(node|papaparse|pg|semver|ws))$/;
const ENTRY_POINTS = Object.keys(exports)
  .filter((path) => path !== './package.json')
  .map((path) => `playmesh${path.slice(1)}`);
const HARMLESS = { started: [], exports: expect.arrayContaining(['connect', 'joinMatch', 'startHub', 'simulate']) };

let folder;
const projectOf = (source) => join(folder, source);

async function install(source, specifier) {
  const project = projectOf(source);
  cpSync(join(root, 'test/package/project'), project, { recursive: true });
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await run(project, 'npm', 'install', specifier);
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'playmesh-package-'));
  // A copy of the working tree, so that building disturbs nothing in it.
  const copy = join(folder, 'checkout');
  const files = await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) {
    if (file !== '' && existsSync(join(root, file))) cpSync(join(root, file), join(copy, file));
  }
  const tools = Object.entries(manifest.devDependencies).filter(([name]) => BUILD_TOOLS.test(name));
  writeFileSync(
    join(copy, 'package.json'),
    JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(tools) }),
  );
  await run(copy, 'npm', 'install', '--package-lock-only', '--ignore-scripts');
  const git = (...args) => run(copy, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--message', 'Copy');
  await install('git', `git+${pathToFileURL(copy)}`);

  // One link for each package, so that an install here could replace only links.
  cpSync(join(root, 'node_modules/.package-lock.json'), join(copy, 'node_modules/.package-lock.json'));
  for (const name of readdirSync(join(root, 'node_modules')).filter((each) => !each.startsWith('.'))) {
    symlinkSync(join(root, 'node_modules', name), join(copy, 'node_modules', name));
  }
  await run(copy, 'npm', 'pack');
  await install('tarball', join(copy, `playmesh-${version}.tgz`));
}, 2 * INSTALL_TIMEOUT_MS);

afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe.each(['tarball', 'git'])('installed from %s', (source) => {
  test('two Node peers play a match through a real hub, and the process exits', async () => {
    const [first, second] = JSON.parse(await run(projectOf(source), 'node', 'play.js'));
    expect(first).toEqual(second);
    expect(Math.min(...first)).toBeGreaterThan(0);
  });

  test('npx playmesh hub starts a hub', async () => {
    // A process group of its own, since npx does not pass a signal on to its grandchild.
    const hub = spawn('npx', ['--no', 'playmesh', 'hub', '--port', '0'], {
      cwd: projectOf(source),
      env,
      detached: true,
    });
    const closed = once(hub, 'close');
    onTestFinished(async () => {
      if (hub.exitCode === null) process.kill(-hub.pid);
      await closed;
    });
    const [line] = await once(hub.stdout, 'data');
    expect((await testPeer(/http:\S+/.exec(line)[0])).id).toMatch(/^[0-9a-f]{32}$/);
  });

  const [compiler, resolution, module] =
    source === 'git' ? ['typescript-native', 'bundler', 'esnext'] : ['typescript', 'nodenext', 'nodenext'];
  test(`the types resolve under ${resolution}, without Node's`, async () => {
    const tsc = join(root, 'node_modules', compiler, 'bin/tsc');
    const options = ['--strict', '--noEmit', '--target', 'es2022', '--skipDefaultLibCheck', '--module', module];
    expect(existsSync(join(projectOf(source), 'node_modules/@types/node'))).toBe(false);
    expect(await run(projectOf(source), 'node', tsc, ...options, '--moduleResolution', resolution, 'typed.ts')).toBe(
      '',
    );
  });
});

describe('playmesh hub', () => {
  const command = 'node_modules/.bin/playmesh';

  test('serves files on PORT, keeps its key, and exits cleanly when told to', async () => {
    const cwd = projectOf('tarball');
    const hub = spawn(command, ['hub', '--files', '.', '--data-dir', '../data'], { cwd, env: { ...env, PORT: '0' } });
    onTestFinished(() => hub.kill('SIGKILL'));
    const [url] = /http:\S+/.exec((await once(hub.stdout, 'data'))[0]);
    expect(url).not.toContain(':8080');
    expect(await (await fetch(`${url}/package.json`)).json()).toMatchObject({ private: true });
    expect(await (await fetch(`${url}/playmesh/doctor`)).text()).toMatch(/connection check.*<script>.*hub-ok/s);
    expect(await run(cwd, command, 'doctor', url)).toContain('STUN answers');
    expect(readdirSync(join(folder, 'data'))).toEqual(expect.arrayContaining(['hub-key-1', 'hub.db', 'admin-token']));
    await testPeer(url);
    hub.kill('SIGTERM');
    expect(await once(hub, 'exit')).toEqual([0, null]);
  });

  test('says in one line what is wrong', async () => {
    const { port } = new URL((await testHub()).url);
    for (const [args, message] of [
      [['--port', port], /^error: Port \d+ is in use.*\n$/],
      [['--port', 'eighty'], /^error: .*A port is a whole number.*\n$/],
      [['--port', '0', '--files', 'missing'], /^error: There is no folder.*\n$/],
    ]) {
      const failure = { code: 1, stderr: expect.stringMatching(message) };
      await expect(run(projectOf('tarball'), command, 'hub', ...args)).rejects.toMatchObject(failure);
    }
  });
});

describeTemplates(projectOf);

test('a process whose peers close in mid-dial exits by itself', async () => {
  expect(await run(projectOf('tarball'), 'node', 'close.js', (await testHub()).url)).toBe('');
});

describe('importing every entry point', () => {
  const importing = async (...args) => JSON.parse(await run(projectOf('tarball'), 'node', ...args));

  /** Gives the ids of the modules that went into the bundle. */
  async function bundle(name, config) {
    const project = projectOf('tarball');
    const entry = join(project, `${name}.js`);
    writeFileSync(entry, ENTRY_POINTS.map((each) => `export * from '${each}';`).join('\n'));
    const ids = [];
    const plugins = [{ name: 'watch-imports', enforce: 'pre', resolveId: (id) => void ids.push(id) }];
    const target = config.ssr ? { ssr: entry } : { lib: { entry, formats: ['es'], fileName: name } };
    await build({
      ...config,
      root: project,
      configFile: false,
      logLevel: 'error',
      plugins,
      build: { ...target, outDir: name },
    });
    return ids;
  }

  test.each(['bare', 'worker'])('starts no timer or socket (%s)', async (way) => {
    expect(await importing('imports.js', way, ...ENTRY_POINTS)).toEqual(HARMLESS);
  });

  test("starts none in Vite's bundle for server-side rendering", async () => {
    await bundle('server', { ssr: { noExternal: ['playmesh'] } });
    expect(await importing('imports.js', 'bare', './server/server.js')).toEqual(HARMLESS);
  });

  test("for a browser needs nothing of Node's, and starts none where there is no page", async () => {
    const ids = await bundle('client', {});
    expect(ids).toContain('./webrtc.js');
    expect(ids.filter((id) => id.startsWith('node:') || [...builtinModules, 'ws', 'sirv', 'zod'].includes(id))).toEqual(
      [],
    );
    expect(await importing('imports.js', 'bare', './client/client.js')).toEqual(HARMLESS);
  });
});
