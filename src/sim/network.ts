// The simulated network: how long a packet takes between two machines, and whether it arrives.
import { checkOption } from '../base/check.js';
import type { Machine } from './machine.js';
import type { Scheduler } from './scheduler.js';
import type { LinkConditions, Network } from './types.js';

const USUAL_HUB_CONDITIONS: LinkConditions = { rttMs: 40 };
const MAX_DELAY_MS = 3_600_000;

export class SimNetwork {
  readonly scheduler: Scheduler;
  readonly #hubConditions: LinkConditions | undefined;
  #network: Network = USUAL_HUB_CONDITIONS;

  constructor(scheduler: Scheduler, network: Network, hubConditions: LinkConditions | undefined) {
    this.scheduler = scheduler;
    this.#hubConditions = hubConditions === undefined ? undefined : checked('hubNetwork', hubConditions);
    this.set(network);
  }

  set(network: Network): void {
    this.#network = typeof network === 'function' ? network : checked('network', network);
  }

  conditions(from: Machine, to: Machine): LinkConditions {
    const network = this.#network;
    const involvesHub = from.index < 0 || to.index < 0;
    if (typeof network !== 'function') return involvesHub ? (this.#hubConditions ?? network) : network;
    if (involvesHub) return this.#hubConditions ?? USUAL_HUB_CONDITIONS;
    return checked('What the network function returns', network(from.index, to.index));
  }

  isOpen(from: Machine, to: Machine): boolean {
    return from.island === to.island && !from.blocked.has(to);
  }

  /** How long one packet takes once it has left; Infinity if it is lost. */
  transitMs(from: Machine, to: Machine, { rttMs, jitterMs = 0, loss = 0 }: LinkConditions): number {
    if (!this.isOpen(from, to) || from.random.next() < loss) return Infinity;
    return Math.max(0, rttMs / 2 + from.random.between(-jitterMs, jitterMs));
  }

  sendDatagram(from: Machine, to: Machine, bytes: number, arrive: () => void): void {
    if (from.crashed) return;
    const conditions = this.conditions(from, to);
    const queuedMs = from.upload(bytes, true);
    const deliver = (): void => {
      if (!to.running) return;
      to.traffic.bytesReceived += bytes;
      arrive();
    };
    for (let copies = from.random.next() < (conditions.duplicate ?? 0) ? 2 : 1; copies > 0; copies--) {
      const delayMs = queuedMs + this.transitMs(from, to, conditions);
      if (delayMs < Infinity) this.scheduler.after(delayMs, deliver);
    }
  }
}

function checked(name: string, conditions: LinkConditions): LinkConditions {
  checkOption.object(name, conditions, ['rttMs', 'jitterMs', 'loss', 'duplicate']);
  const { rttMs, jitterMs = 0, loss = 0, duplicate = 0 } = conditions;
  checkOption.number('rttMs', rttMs, 0, MAX_DELAY_MS);
  checkOption.number('jitterMs', jitterMs, 0, MAX_DELAY_MS);
  checkOption.number('loss', loss, 0, 1);
  checkOption.number('duplicate', duplicate, 0, 1);
  return { rttMs, jitterMs, loss, duplicate };
}
