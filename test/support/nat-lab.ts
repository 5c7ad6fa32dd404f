// A hub and coturn on a small internet, with Node peers and browsers in homes behind real NATs.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { HubOptions, HubStats, TurnOptions } from 'playmesh/hub';
import type * as actor from './nat-actor.js';
import { buildAgent, buildPage } from './nat-bundles.js';
import { HUB_ADDRESS, Internet, type Place, TURN_ADDRESS } from './nat-network.js';
import { Agent } from './nat-process.js';

export type Actor = Agent<typeof actor>;
export type Runtime = 'node' | 'chromium' | 'firefox';

export const HUB_URL = `http://${HUB_ADDRESS}:8080`;

const PROGRAMS = {
  iproute2: ['ip'],
  nftables: ['nft'],
  coturn: ['turnserver'],
  chromium: [process.env.CHROMIUM ?? 'chromium', 'chromium-browser', 'google-chrome'],
  'firefox-esr': [process.env.FIREFOX ?? 'firefox-esr', 'firefox'],
};

function find(debianPackage: keyof typeof PROGRAMS): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return PROGRAMS[debianPackage]
    .flatMap((name) => (name.includes('/') ? name : folders.map((folder) => join(folder, name))))
    .find((path) => existsSync(path));
}

/** Why this machine cannot run the lab, if it cannot. */
export function labObstacle(): string | undefined {
  const missing = (Object.keys(PROGRAMS) as (keyof typeof PROGRAMS)[]).filter((name) => find(name) === undefined);
  if (missing.length > 0) return `programs are missing; on Debian, install ${missing.join(' ')}`;
  try {
    new Internet().remove();
    return undefined;
  } catch {
    return 'network namespaces cannot be made; run as root on Linux';
  }
}

export class NatLab {
  readonly internet = new Internet();
  readonly #folder = mkdtempSync(join(tmpdir(), 'playmesh-nat-'));
  readonly #agents: Pick<Actor, 'stop'>[] = [];
  #hub!: Agent<{ stats(): HubStats }>;
  #coturn: ChildProcess | undefined;
  #script = '';
  #turn!: TurnOptions;

  static async open(): Promise<NatLab> {
    const lab = new NatLab();
    await lab.#startServers().catch(async (error: unknown) => {
      await lab.close();
      throw error;
    });
    return lab;
  }

  hubStats(): Promise<HubStats> {
    return this.#hub.call('stats');
  }

  /** Another hub beside the first, and its address. `turn` changes what it is told of coturn. */
  async addHub(
    port: number,
    { files, turn }: Pick<HubOptions, 'files'> & { turn?: Partial<TurnOptions> },
  ): Promise<string> {
    const options = { host: HUB_ADDRESS, port, files, turn: turn && { ...this.#turn, ...turn } };
    await this.#keep(new Agent(this.internet, this.#script, 'hub', options));
    return `http://${HUB_ADDRESS}:${port}`;
  }

  /** A process or a page that is ready to `join`. */
  start(runtime: Runtime, place: Place): Promise<Actor> {
    if (runtime === 'node') return this.#keep(new Agent(place, this.#script, 'node'));
    const options =
      runtime === 'firefox'
        ? { browser: 'firefox', executablePath: find('firefox-esr') }
        : { executablePath: find('chromium'), args: ['--no-sandbox', '--disable-gpu', '--no-proxy-server'] };
    const userDataDir = mkdtempSync(join(this.#folder, 'profile-'));
    return this.#keep(new Agent(place, this.#script, 'browser', { ...options, userDataDir, url: HUB_URL }));
  }

  /** A Node process for which node-datachannel is not installed. */
  startBareNode(place: Place): Promise<Actor> {
    const folder = mkdtempSync(join(this.#folder, 'bare-'));
    cpSync(dirname(this.#script), folder, { recursive: true });
    return this.#keep(new Agent(place, join(folder, 'agent.mjs'), 'node'));
  }

  async close(): Promise<void> {
    await Promise.all(this.#agents.splice(0).map((agent) => agent.stop()));
    if (this.#coturn?.kill('SIGKILL')) await once(this.#coturn, 'exit');
    this.internet.remove();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #startServers(): Promise<void> {
    const secret = randomBytes(16).toString('hex');
    const files = join(this.#folder, 'page');
    this.#script = await buildAgent(join(this.#folder, 'installed/agent'));
    symlinkSync(
      fileURLToPath(new URL('../../node_modules', import.meta.url)),
      join(this.#folder, 'installed/node_modules'),
    );
    await buildPage(files);
    const urls = [`turn:${TURN_ADDRESS}:3478`, `turn:${TURN_ADDRESS}:3478?transport=tcp`];
    this.#turn = { urls, secret };
    const options = { host: HUB_ADDRESS, files, turn: this.#turn };
    this.#hub = await this.#keep(new Agent(this.internet, this.#script, 'hub', options));
    await this.#startCoturn(secret);
  }

  /** With the configuration that the manual prints. */
  async #startCoturn(secret: string): Promise<void> {
    const [command, ...prefix] = this.internet.prefix as [string, ...string[]];
    const file = (ending: string): string => join(this.#folder, `coturn.${ending}`);
    const manual = readFileSync(new URL('../../docs/networks.md', import.meta.url), 'utf8');
    writeFileSync(file('conf'), /<<END\n(.*?)END/s.exec(manual)![1]!.replace('$TURN_SECRET', secret));
    const flags = ['-c', file('conf'), '--pidfile', file('pid'), '--db', file('db'), '--log-file', 'stdout'];
    const addresses = ['-L', TURN_ADDRESS, '-E', TURN_ADDRESS];
    this.#coturn = spawn(command, [...prefix, 'turnserver', ...flags, ...addresses], { stdio: 'ignore' });
    for (let tries = 0; tries < 200; tries++) {
      if (spawnSync(command, [...prefix, 'ss', '-Hlnu']).stdout.includes(`${TURN_ADDRESS}:3478`)) return;
      await sleep(50);
    }
    throw new Error('coturn did not start.');
  }

  #keep<Module>(agent: Agent<Module>): Promise<Agent<Module>> {
    this.#agents.push(agent);
    return agent.ready();
  }
}
