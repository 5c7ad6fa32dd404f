// Real Chromium processes and the examples' server, together in a private network that is removed afterwards.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, inject, test } from 'vitest';
import { createNetwork, type Network } from './browser-network.js';
import { PLAIN_HOST, runStart, serveExamples, type StartOptions } from './browser-server.js';
import { PLAYMESH } from './built.js';

export const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  // A microphone that beeps. A page still needs permission to use it.
  '--use-fake-device-for-media-stream',
];
/** Playwright passes these by default, which would spare a hidden tab what real browsers do to it. */
const NO_THROTTLING = [
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
];
const WAIT_MS = 30_000;
/** Without a GPU, drawing every frame of several pages would leave a small machine no time for anything else. */
const FEWER_FRAMES = `{
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 100);
}`;

/** The shell is Chromium without its windows and tabs, and opens a page at a quarter of the cost. */
export function findChromium(kind: 'whole' | 'shell' = 'whole') {
  const usual = [
    ...(kind === 'shell' ? ['chromium-headless-shell'] : []),
    'chromium',
    'chromium-browser',
    'google-chrome',
  ];
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : usual;
  const folders = (process.env.PATH ?? '').split(delimiter);
  const paths = names.flatMap((name) => (/[\\/]/.test(name) ? [name] : folders.map((folder) => join(folder, name))));
  return paths.find((path) => existsSync(path));
}

/** The number of a process of Chromium's shell, or a name for one of the whole browser. */
type Process = number | `whole${string}`;

export class Lab {
  /** Uncaught exceptions in any page, and requests to anywhere but this lab. */
  readonly faults: string[] = [];
  readonly network: Network = inject('shared') ? { ...inject('shared').network, remove() {} } : createNetwork();
  readonly #directory = mkdtempSync(join(tmpdir(), 'playmesh-lab-'));
  readonly #servers: ReturnType<typeof runStart>[] = [];
  readonly #browsers = new Map<Process, Promise<Browser>>();
  readonly #contexts: BrowserContext[] = [];

  /** A Node program in this lab's network. */
  run(options: Omit<StartOptions, 'directory' | 'prefix'>) {
    const server = runStart({ directory: this.#directory, prefix: this.network.prefix, ...options });
    this.#servers.push(server);
    return server;
  }

  /** An `npm start` of its own, for a test that stops it or leaves its mark there. Others use `sharedServer()`. */
  async serve(...args: string[]) {
    const server = await serveExamples({ ...inject('shared'), directory: this.#directory, args });
    this.#servers.push(server);
    return server;
  }

  /** A bare hub that serves a folder. */
  async serveFiles(files: string, program = PLAYMESH) {
    const { address } = this.network;
    const args = ['hub', '--port', '0', '--files', files, ...(address ? ['--host', '0.0.0.0'] : [])];
    const server = this.run({ program, args });
    const { port } = new URL((await server.links('The hub is at'))[0]);
    return { ...server, link: `http://127.0.0.1:${port}/`, lanLink: `http://${address ?? PLAIN_HOST}:${port}/` };
  }

  browser(process: Process) {
    if (!this.#browsers.has(process)) this.#browsers.set(process, this.#launch(process));
    return this.#browsers.get(process)!;
  }

  /** A fresh profile in that process. Small by default, since it is drawn without a GPU. */
  async profile(process: Process, options?: BrowserContextOptions) {
    const browser = await this.browser(process);
    const context = await browser.newContext({ viewport: { width: 640, height: 360 }, ...options });
    this.#contexts.push(context);
    context.setDefaultTimeout(WAIT_MS);
    await context.addInitScript(FEWER_FRAMES);
    context.on('weberror', (failure) => this.faults.push(String(failure.error().stack)));
    context.on('request', (request) => {
      const { protocol, hostname } = new URL(request.url());
      const isOwn =
        ['127.0.0.1', PLAIN_HOST, this.network.address].includes(hostname) || hostname.endsWith('.localhost');
      if (protocol.startsWith('http') && !isOwn) this.faults.push(`Requested ${request.url()}`);
    });
    return context;
  }

  async closeProfiles() {
    await Promise.all(this.#contexts.splice(0).map((context) => context.close()));
  }

  async close() {
    await Promise.allSettled([
      ...[...this.#browsers.values()].map(async (browser) => (await browser).close()),
      ...this.#servers.map((server) => server.stop('SIGKILL')),
    ]);
    this.network.remove();
    rmSync(this.#directory, { recursive: true, force: true });
  }

  #launch(process: Process) {
    const { prefix, address } = this.network;
    let executablePath = findChromium(typeof process === 'number' ? 'shell' : 'whole')!;
    const args = [...FLAGS];
    if (address) {
      const wrapper = join(this.#directory, `chromium-${process}`);
      writeFileSync(wrapper, `#!/bin/sh\nexec ${prefix.join(' ')} '${executablePath}' "$@"\n`, { mode: 0o755 });
      executablePath = wrapper;
    } else {
      // mDNS would announce the candidates to the machine's real network.
      args.push('--disable-features=WebRtcHideLocalIpsWithMdns', `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`);
    }
    return chromium.launch({ executablePath, args, ignoreDefaultArgs: NO_THROTTLING });
  }
}

/** The links of the `npm start` that outlasts the test files. Each test must keep to codes of its own there. */
export const sharedServer = (): { link: string; lanLink: string } => inject('shared');

/** Declares tests that share a lab. Without Chromium they are skipped, except under CI, where that is a failure. */
export function describeInBrowsers(title: string, declare: (lab: () => Lab) => void) {
  if (findChromium() === undefined) {
    const reason = 'Chromium was not found; put it on PATH or set CHROMIUM';
    test(title, ({ skip }) => {
      if (process.env.CI) throw new Error(reason);
      console.warn(`Skipped "${title}": ${reason}.`);
      skip(reason);
    });
    return;
  }
  describe(title, () => {
    let lab: Lab;
    beforeAll(() => void (lab = new Lab()));
    afterEach(async () => {
      await lab.closeProfiles();
      expect(lab.faults.splice(0)).toEqual([]);
    });
    afterAll(() => lab.close());
    declare(() => lab);
  });
}
