// Latency and loss that a developer adds on purpose.
import { checkOption } from '../base/check.js';
import type { Env } from '../base/env.js';
import { type Random, randomOf } from '../base/random.js';
import { copyOf } from '../wire/bytes.js';
import type { Impairment } from './types.js';

const MAX_DELAY_MS = 10_000;

export class Impairer {
  readonly #env: Env;
  readonly #impairment: Required<Impairment>;
  readonly #random: Random;

  /** Undefined for an impairment that changes nothing, which keeps the usual path free of it. */
  static from(env: Env, impairment: Impairment): Impairer | undefined {
    checkOption.object('The impairment', impairment, ['rttMs', 'jitterMs', 'loss']);
    const { rttMs = 0, jitterMs = 0, loss = 0 } = impairment;
    checkOption.number('rttMs', rttMs, 0, MAX_DELAY_MS);
    checkOption.number('jitterMs', jitterMs, 0, MAX_DELAY_MS);
    checkOption.number('loss', loss, 0, 1);
    return rttMs + jitterMs + loss > 0 ? new Impairer(env, { rttMs, jitterMs, loss }) : undefined;
  }

  private constructor(env: Env, impairment: Required<Impairment>) {
    this.#env = env;
    this.#impairment = impairment;
    this.#random = randomOf(env);
  }

  pass(packet: Uint8Array, onward: (packet: Uint8Array) => void): void {
    const { rttMs, jitterMs, loss } = this.#impairment;
    if (this.#random.next() < loss) return;
    const copy = copyOf(packet);
    this.#env.after(Math.max(0, rttMs / 2 + this.#random.between(-jitterMs, jitterMs)), () => onward(copy));
  }
}
