// Runs the real `scripts/start.ts`, or another program, as a child process.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inRepository } from '../../scripts/repository.js';
import type { Network } from './browser-network.js';

/** Stands in for a LAN address where there is no private network: not a secure context, yet only loopback. */
export const PLAIN_HOST = 'lan.test';
const START = ['--import', 'tsx', 'scripts/start.ts'];

export interface StartOptions {
  /** Where it builds. A killed server cannot tidy up, so the caller does. */
  directory: string;
  prefix?: string[];
  /** Node's arguments. */
  program?: string[];
  args?: string[];
  env?: Record<string, string>;
}

/** tsx keeps what it has compiled under TMPDIR, and would compile everything again for each new one. */
function shareCompiled(directory: string) {
  const [shared, own] = [tmpdir(), directory].map((folder) => join(folder, `tsx-${process.geteuid?.()}`));
  mkdirSync(shared, { recursive: true });
  if (!existsSync(own)) symlinkSync(shared, own, 'junction');
}

export function runStart({ directory, prefix = [], program = START, args = [], env }: StartOptions) {
  shareCompiled(directory);
  const [command, ...rest] = [...prefix, process.execPath, ...program, ...args];
  const child = spawn(command, rest, {
    cwd: inRepository('.'),
    env: { ...process.env, NODE_ENV: 'production', PORT: '0', HOST: '', TMPDIR: directory, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const exitCode = new Promise<number | null>((resolve) => child.on('close', resolve));

  return {
    output,
    exitCode,
    /** The links that it prints, once it is serving. */
    links: (lastWords = 'Ctrl-C') =>
      new Promise<string[]>((resolve, reject) => {
        const check = () => output.stdout.includes(lastWords) && resolve(output.stdout.match(/http:\S+/g) ?? []);
        child.stdout.on('data', check);
        check();
        void exitCode.then(() => reject(new Error(`The server ended before it served: ${output.stderr}`)));
      }),
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exitCode;
    },
  };
}

export interface ExamplesOptions {
  directory: string;
  network: Omit<Network, 'remove'>;
  /** The folder of the built examples, which the first server makes. */
  build: string;
  args?: string[];
}

/** `link` is the first that it prints, `adminLink` the last, and `lanLink` the same page as a phone would reach it. */
export async function serveExamples({ directory, network: { address, prefix }, build, args = [] }: ExamplesOptions) {
  const server = runStart({ directory, prefix, args: address ? ['--lan', ...args] : args, env: { BUILD_DIR: build } });
  const links = await server.links();
  const [link, lanLink = link.replace('127.0.0.1', PLAIN_HOST)] = links.filter((each) => each.includes('?code='));
  return { ...server, link, lanLink, adminLink: links.at(-1)! };
}
