// A fast write is safe from its writer's going once the nearest member has it. That member submits it unless relieved.
import type { Cancel } from '../../base/env.js';
import type { PeerId } from '../../peer/types.js';
import type { Client } from '../client.js';
import { WRITE, type Write } from '../durable/protocol.js';
import type { Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import type { GroupCopies } from './copies.js';
import type { Membership } from './membership.js';
import { ENTRUST, RELIEVE } from './protocol.js';

const RELIEF_PATIENCE_MS = 4000;
const MAX_KEPT_BYTES = 16 * 1024 * 1024;
/** The next member is asked once one has taken this many of its round trips, and a little more. */
const HEDGE = { roundTrips: 1.5, slackMs: 30, unmeasuredMs: 250, members: 3 };

export class Custody {
  readonly #parts: Parts;
  readonly #membership: Membership;
  readonly #kept = new Map<string, { from: PeerId; cancel: Cancel }>();
  #keptBytes = 0;

  constructor(parts: Parts, membership: Membership, client: Client, copies: GroupCopies) {
    this.#parts = parts;
    this.#membership = membership;
    const submit = async (write: Write): Promise<void> => {
      const standing = (await client.ask(write.entry.key, WRITE, write, write.entry))?.entry;
      if (standing) await copies.publish(standing);
    };
    parts.exchange.serve(ENTRUST, (write, from) => this.#keep(write, from, submit));
    parts.exchange.hear(RELIEVE, ({ id }, from) => this.#kept.get(id)?.from === from && this.#kept.get(id)?.cancel());
  }

  /** Resolves to who has it; undefined if nobody does. */
  entrust(write: Write): Promise<PeerId | undefined> {
    const { exchange, peer, notary } = this.#parts;
    const rttOf = (id: PeerId): number => exchange.rttMs(id) ?? HEDGE.unmeasuredMs;
    const members = this.#membership.candidates.map(({ id }) => id);
    const nearest = members.filter((id) => id !== peer.id && !exchange.isSilent(id) && !notary.isLiar(id));
    nearest.sort((a, b) => rttOf(a) - rttOf(b)).splice(HEDGE.members);
    return new Promise((resolve) => {
      let waiting = nearest.length;
      let delayMs = 0;
      if (waiting === 0) resolve(undefined);
      const cancels = nearest.map((id) => {
        const cancel = peer.env.after(delayMs, () => {
          void exchange.ask(id, ENTRUST, write).then((reply) => {
            if (reply) for (const each of cancels) each();
            if (reply || --waiting === 0) resolve(reply && id);
          });
        });
        delayMs += HEDGE.roundTrips * rttOf(id) + HEDGE.slackMs;
        return cancel;
      });
    });
  }

  /** One who was asked as well and is not relieved only submits what has been settled already. */
  relieve(custodian: PeerId | undefined, { id }: Signed): void {
    if (custodian !== undefined) this.#parts.exchange.tell(custodian, RELIEVE, { id });
  }

  async #keep(write: Write, from: PeerId, submit: (write: Write) => Promise<void>): Promise<object | undefined> {
    const { peer, notary } = this.#parts;
    const { entry } = write;
    if (!(await notary.isAuthentic(entry, entry.key, from))) return undefined;
    if (this.#kept.has(entry.id)) return {};
    if (this.#keptBytes + entry.bytes.length > MAX_KEPT_BYTES) return undefined;
    const drop = (): void => {
      if (this.#kept.delete(entry.id)) this.#keptBytes -= entry.bytes.length;
      cancel();
    };
    const cancel = peer.env.after(RELIEF_PATIENCE_MS, () => void submit(write).then(drop));
    this.#kept.set(entry.id, { from, cancel: drop });
    this.#keptBytes += entry.bytes.length;
    return {};
  }
}
