// The lab's side of a process that it has started in a namespace.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Place } from './nat-network.js';

const STOP_TIMEOUT_MS = 10_000;

interface Reply {
  readonly id: number;
  readonly result?: unknown;
  readonly error?: string;
}

type Call = (...values: never[]) => unknown;
type Calls<Module> = {
  [Name in keyof Module as Module[Name] extends Call ? Name : never]: Extract<Module[Name], Call>;
};

/** Runs `nat-agent.ts`, whose calls are the functions of `Module`. */
export class Agent<Module> {
  /** All that it has written to its standard error. */
  complaints = '';
  readonly #child: ChildProcess;
  readonly #exited: Promise<number | null>;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #calls = 0;

  constructor(place: Place, script: string, role: 'hub' | 'node' | 'browser', options: object = {}) {
    const [command, ...words] = [...place.prefix, process.execPath, script, JSON.stringify([role, options])];
    // Without NODE_PATH, a package that is not beside the script is really missing.
    const env = { ...process.env, NODE_PATH: '', NODE_OPTIONS: '' };
    this.#child = spawn(command, words, { env, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    this.#child.stderr!.setEncoding('utf8').on('data', (text: string) => (this.complaints += text));
    this.#child.on('message', (reply: Reply) => this.#waiting.get(reply.id)?.(reply));
    this.#exited = new Promise((done) => this.#child.on('exit', done));
  }

  async ready(): Promise<this> {
    await this.#ask('', []);
    return this;
  }

  call<Name extends keyof Calls<Module> & string>(
    name: Name,
    ...values: Parameters<Calls<Module>[Name]>
  ): Promise<Awaited<ReturnType<Calls<Module>[Name]>>> {
    return this.#ask(name, values) as Promise<never>;
  }

  /** Hangs up, and gives the exit code. That is null if it had to be killed. */
  async stop(): Promise<number | null> {
    if (this.#child.connected) this.#child.disconnect();
    const deadline = setTimeout(() => this.#child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    return this.#exited.finally(() => clearTimeout(deadline));
  }

  async #ask(name: string, values: unknown[]): Promise<unknown> {
    const id = this.#calls++;
    const answered = new Promise<Reply>((done) => this.#waiting.set(id, done));
    const ended = this.#exited.then((): Reply => ({ id, error: `The process ended. ${this.complaints}` }));
    this.#child.send({ id, name, values }, () => undefined);
    const { result, error } = await Promise.race([answered, ended]);
    this.#waiting.delete(id);
    if (error !== undefined) throw new Error(error);
    return result;
  }
}
