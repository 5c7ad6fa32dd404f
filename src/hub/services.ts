// The services that a host has plugged in, and the peers that have used them.
import type { Drops } from '../base/drops.js';
import type { HubEnv } from '../base/env.js';
import type { Message, PeerId, ToHub } from '../wire/hub-protocol.js';
import type { HubService, HubServices } from '../wire/hub-service.js';
import type { Session } from './session.js';

export class Services {
  readonly #drops: Drops;
  readonly #byName = new Map<string, HubService>();
  readonly #callers = new Map<PeerId, Session>();

  constructor(env: HubEnv, drops: Drops, services: HubServices) {
    this.#drops = drops;
    for (const [name, open] of Object.entries(services)) {
      const send = (to: PeerId, body: Uint8Array): void => this.#callers.get(to)?.send({ type: 'service', name, body });
      this.#byName.set(name, open({ env, drops, send }));
    }
  }

  has(name: string): boolean {
    return this.#byName.has(name);
  }

  receive(session: Session, { name, body }: Message<ToHub, 'service'>): void {
    const service = this.#byName.get(name);
    if (!service) return this.#drops.count('unexpected');
    this.#callers.set(session.id, session);
    service.receive({ peer: session.id, player: session.holder!.player, address: session.address }, body);
  }

  disconnected(session: Session): void {
    if (this.#callers.get(session.id) !== session) return;
    this.#callers.delete(session.id);
    for (const service of this.#byName.values()) service.disconnected(session.id);
  }

  close(): void {
    for (const service of this.#byName.values()) service.close();
  }
}
