// Runs the real `scripts/start.ts`, or another program, as a child process.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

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
    cwd: fileURLToPath(new URL('../..', import.meta.url)),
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
