// The STUN and TURN servers that a dial may use: the hub's, with credentials that are kept fresh, and the user's.
import type { Cancel, Env, IceServer } from '../base/env.js';
import type { Ice } from '../wire/hub-protocol.js';
import type { HubClient } from './hub-client.js';

/** With two round trips more, how long a dial waits for new credentials before it goes on without. */
const FETCH_SLACK_MS = 1000;

export class IceServers {
  readonly #env: Env;
  readonly #hub: HubClient;
  readonly #given: readonly IceServer[];
  #ice: Ice = { stunPort: 0, turn: undefined };
  /** By the hub's clock, which goes on while this machine sleeps. */
  #receivedAtMs = 0;
  #fetching: Promise<void> | undefined;
  #endFetch: Cancel | undefined;

  constructor(env: Env, hub: HubClient, given: readonly IceServer[]) {
    this.#env = env;
    this.#hub = hub;
    this.#given = given;
    hub.watch({
      message: (message) => {
        if (!('ice' in message)) return;
        this.#ice = message.ice;
        this.#receivedAtMs = hub.judge.dateMs;
        this.#endFetch?.();
      },
    });
  }

  async servers(): Promise<IceServer[]> {
    // Half, so that they outlast the dial by a good margin.
    if (this.#usedShare > 1 / 2 && this.#hub.online) await (this.#fetching ??= this.#fetch());
    const { stunPort, turn } = this.#ice;
    const servers = [...this.#given];
    if (stunPort !== 0) servers.push({ urls: `stun:${new URL(this.#env.hubAddress).hostname}:${stunPort}` });
    if (turn && this.#usedShare < 1) {
      servers.push({ urls: [...turn.urls], username: turn.username, credential: turn.credential });
    }
    return servers;
  }

  close(): void {
    this.#endFetch?.();
  }

  get #usedShare(): number {
    return (this.#hub.judge.dateMs - this.#receivedAtMs) / (this.#ice.turn?.lifetimeMs ?? Infinity);
  }

  #fetch(): Promise<void> {
    this.#hub.send({ type: 'ice' });
    return new Promise((resolve) => {
      const cancel = this.#env.after(FETCH_SLACK_MS + 2 * this.#hub.greetingMs, () => this.#endFetch?.());
      this.#endFetch = () => {
        cancel();
        this.#fetching = this.#endFetch = undefined;
        resolve();
      };
    });
  }
}
