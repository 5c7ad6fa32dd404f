// The relay of last resort: packets from one peer to another, within the budgets of a peer, a player, an address and all.
import type { Drops } from '../base/drops.js';
import type { Clock } from '../base/env.js';
import { TokenBucket } from '../base/token-bucket.js';
import type { Message, PeerId, ToHub } from '../wire/hub-protocol.js';
import type { HubLimits } from './limits.js';
import type { Session } from './session.js';
import type { Shares } from './shares.js';

/** Headers and the work of passing a packet on, so that tiny packets are bounded too. */
const OVERHEAD_BYTES = 64;

export interface RelayParts {
  readonly clock: Clock;
  readonly drops: Drops;
  readonly limits: HubLimits;
  readonly peers: ReadonlyMap<PeerId, Session>;
  readonly addresses: Shares;
  readonly players: Shares;
  /** Passes a packet to the other hubs, and resolves to false if none has its receiver. */
  readonly abroad: ((from: PeerId, to: PeerId, envelope: Uint8Array) => Promise<boolean | undefined>) | undefined;
}

export class Relay {
  /** How much has been delivered to this hub's peers. */
  bytes = 0;
  readonly #parts: RelayParts;
  readonly #budget: TokenBucket;

  constructor(parts: RelayParts) {
    this.#parts = parts;
    this.#budget = new TokenBucket(parts.limits.relayBytesPerSecond, parts.limits.relayBytesPerSecond);
  }

  forward(from: Session, { peer, envelope }: Message<ToHub, 'relay'>): void {
    const { drops, peers, abroad } = this.#parts;
    if (!this.#charge(from, envelope.length + OVERHEAD_BYTES)) return drops.count('overLimit');
    from.relayedBytes += envelope.length;
    const to = peers.get(peer);
    if (to) this.deliver(from.id, to, envelope);
    else if (!abroad) from.send({ type: 'unknownPeer', peer });
    else
      void abroad(from.id, peer, envelope).then(
        (isKnown) => isKnown === false && from.send({ type: 'unknownPeer', peer }),
      );
  }

  deliver(from: PeerId, to: Session, envelope: Uint8Array): void {
    if (to.congested || to.isConfined) return this.#parts.drops.count('overLimit');
    this.bytes += envelope.length;
    to.send({ type: 'relay', peer: from, envelope });
  }

  #charge(from: Session, bytes: number): boolean {
    const { clock, limits, addresses, players } = this.#parts;
    const nowMs = clock.nowMs();
    from.relayed ??= new TokenBucket(limits.relayBytesPerSecondPerPeer, limits.relayBytesPerSecondPerPeer);
    const isWithinBudget =
      from.relayed.take(bytes, nowMs) &&
      players.mayRelay(from.playerShare, bytes, nowMs) &&
      addresses.mayRelay(from.addressShare, bytes, nowMs) &&
      this.#budget.take(bytes, nowMs);
    return isWithinBudget || from.mayIntroduce(bytes);
  }
}
