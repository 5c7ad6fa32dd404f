// PostgreSQL, Redis, hubs and a load balancer as real processes and sockets on free loopback ports.
import { type ChildProcess, execFile, execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { PLAYMESH } from './built.js';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export function findProgram(name: string): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
    '/usr/sbin',
  ];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

function need(name: string): string {
  const path = findProgram(name);
  if (path === undefined) throw new Error(`${name} was not found; install it, or put it on PATH`);
  return path;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((done) => server.close(done));
  return port;
}

export interface Daemon {
  readonly child: ChildProcess;
  /** All that it has printed. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Resolves once it has printed something like `ready`. */
export async function startDaemon(
  program: string,
  args: string[],
  ready: RegExp,
  options: SpawnOptions = {},
): Promise<Daemon> {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = (): void => void child.kill('SIGKILL');
  const exited = once(child, 'close').finally(() => process.off('exit', kill));
  process.setMaxListeners(64).on('exit', kill);
  let output = '';
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout!, child.stderr!])
      stream.on('data', (data) => ready.test((output += String(data))) && resolve());
    exited.then(() => reject(new Error(`${program} ended before it was ready:\n${output}`)), reject);
  });
  return { child, output: () => output, stop: async (signal = 'SIGKILL') => void (child.kill(signal), await exited) };
}

/** Another process may take a free port before the server does. */
export async function onFreePort<Started>(start: (port: number) => Promise<Started>): Promise<Started> {
  for (let tries = 1; ; tries++) {
    try {
      return await start(await freePort());
    } catch (error) {
      if (tries === 3 || !/in use/.test(String(error))) throw error;
    }
  }
}

export interface Postgres {
  /** The URL of a new, empty one. */
  database(): Promise<string>;
  stop(): Promise<void>;
}

export async function startPostgres({ isDurable = false } = {}): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'playmesh-postgres-'));
  const data = join(folder, 'data');
  // It refuses to run as root.
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const user = { cwd: folder, ...(process.getuid?.() === 0 && { uid: idOf('-u'), gid: idOf('-g') }) };
  chmodSync(folder, 0o777);
  await promisify(execFile)(
    need('initdb'),
    ['-D', data, '-U', 'hub', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    user,
  );
  const settings = [
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    `fsync=${isDurable ? 'on' : 'off'}`,
    'log_min_messages=log',
  ];
  const [daemon, port] = await onFreePort(async (port) => {
    const args = ['-D', data, '-p', String(port), ...settings.flatMap((setting) => ['-c', setting])];
    return [await startDaemon(need('postgres'), args, /ready to accept/, user), port] as const;
  });
  let count = 0;
  const urlOf = (name: string): string => `postgres://hub:not-for-logs@127.0.0.1:${port}/${name}`;
  return {
    async database() {
      const [client, name] = [new pg.Client(urlOf('postgres')), `hub${++count}`];
      await client.connect();
      await client.query(`create database ${name}`).finally(() => client.end());
      return urlOf(name);
    },
    stop: () => daemon.stop('SIGQUIT').then(() => rmSync(folder, { recursive: true, force: true })),
  };
}

export interface RedisServer {
  readonly url: string;
  /** It comes back empty, on the same port. */
  restart(meanwhile?: () => Promise<unknown>): Promise<void>;
  stop(): Promise<void>;
}

export function startRedis(): Promise<RedisServer> {
  return onFreePort(async (port) => {
    const start = (): Promise<Daemon> =>
      startDaemon(
        need('redis-server'),
        ['--port', String(port), '--bind', '127.0.0.1', '--save', ''],
        /Ready to accept/,
      );
    let daemon = await start();
    return {
      url: `redis://127.0.0.1:${port}`,
      async restart(meanwhile) {
        await daemon.stop();
        await meanwhile?.();
        daemon = await start();
      },
      stop: () => daemon.stop(),
    };
  });
}

/** `playmesh hub`, of this checkout unless `command` is another. */
export async function spawnHub(
  args: string[],
  env: Record<string, string> = {},
  command?: string,
): Promise<Daemon & { url: string }> {
  const start = command === undefined ? PLAYMESH : [command];
  const options = { env: { ...process.env, DATABASE_URL: '', REDIS_URL: '', ...env } };
  const daemon = await startDaemon(
    process.execPath,
    [...start, 'hub', '--port', '0', ...args],
    /The hub is at \S+\n/,
    options,
  );
  return { ...daemon, url: /The hub is at (\S+)/.exec(daemon.output())![1]! };
}

/** Gives connections to the hubs in turn, and passes over one that refuses, as nginx does. */
export async function startBalancer(
  hubs: readonly string[],
): Promise<{ url: string; readonly bytesFromHubs: number; close(): void }> {
  let bytesFromHubs = 0;
  const sockets = new Set<Socket>();
  const track = (socket: Socket): Socket => (
    sockets.add(socket),
    socket
      .setNoDelay()
      .on('error', () => undefined)
      .on('close', () => sockets.delete(socket))
  );
  let turn = 0;
  const pass = (near: Socket, place: number, tries: number): void => {
    const far = track(connect(Number(new URL(hubs[place % hubs.length]!).port), '127.0.0.1'));
    const refused = (): void => void (tries > 1 ? pass(near, place + 1, tries - 1) : near.destroy());
    far.on('close', refused).on('connect', () => {
      far.on('data', ({ length }: Buffer) => (bytesFromHubs += length));
      far.off('close', refused).on('close', () => near.destroy());
      near
        .on('close', () => far.destroy())
        .pipe(far)
        .pipe(near);
    });
  };
  const server = createServer((near) => pass(track(near), turn++, hubs.length)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    get bytesFromHubs() {
      return bytesFromHubs;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
