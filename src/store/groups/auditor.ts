// Any holder may fall behind, and is then given the agreed entry. One that takes it, and still serves an older one, lies.
import { Recent } from '../../base/recent.js';
import type { PeerId } from '../../peer/types.js';
import type { Client } from '../client.js';
import type { Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import type { GroupCopies } from './copies.js';
import { GROUP_SIZE, PUSH } from './protocol.js';

/** An audit costs a safe read and a whole copy, and a liar can dodge the verdict by taking nothing. */
const AUDIT_EVERY_MS = 30_000;

export class Auditor {
  readonly #parts: Parts;
  readonly #client: Client;
  readonly #copies: GroupCopies;
  readonly #auditedAtMs = new Recent<PeerId, number>(GROUP_SIZE.limit);

  constructor(parts: Parts, client: Client, copies: GroupCopies) {
    this.#parts = parts;
    this.#client = client;
    this.#copies = copies;
  }

  /** `holders` have served something older than `latest`. */
  async audit(holders: readonly PeerId[], latest: Signed): Promise<void> {
    const nowMs = this.#parts.peer.env.nowMs();
    const due = holders.filter((peer) => nowMs - (this.#auditedAtMs.get(peer) ?? -Infinity) > AUDIT_EVERY_MS);
    if (due.length === 0) return;
    for (const peer of due) this.#auditedAtMs.set(peer, nowMs);
    // `latest` may be a proposal that will never be chosen.
    const agreed = await this.#client.glance(latest.key);
    if (agreed?.owner === latest.owner) await Promise.all(due.map((peer) => this.#confront(peer, agreed)));
  }

  async #confront(peer: PeerId, entry: Signed): Promise<void> {
    const { exchange, notary } = this.#parts;
    const served = (await exchange.ask(peer, PUSH, { entry })) && (await this.#copies.fetch(peer, entry.key));
    if (served?.owner === entry.owner && served.version < entry.version) notary.accuse(peer, entry.key);
  }
}
