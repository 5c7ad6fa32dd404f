// The four storage models that the Pithos paper compares itself with, as policies for the same engine.
import type { Point } from 'playmesh';
import { squaredDistance } from '../../src/overlay/boards.js';
import { OFFER } from '../../src/store/durable/protocol.js';
import type { Signed } from '../../src/store/entry.js';
import { PUSH } from '../../src/store/groups/protocol.js';
import { PITHOS, type Placement } from '../../src/store/placement.js';
import type { Player } from '../../test/support/stores.js';

export interface Policy {
  /** How many copies a group holds. */
  readonly copies: number;
  readonly hasOverlay: boolean;
  /** `places` says where each peer and each key lies in the world. */
  holders(places: ReadonlyMap<string, Point>): Placement['group'];
}

/** The paper's models have one holder. Each is given a standby, as the better of their published forms have. */
const WITH_STANDBY = 2;

const rendezvous: Policy['holders'] = () => (subject, members, copies) => PITHOS.group(subject, members, copies);

const superPeers: Policy['holders'] = () => (_, members, copies) => members.slice(0, copies).map(({ id }) => id);

/** It is told everyone's position for nothing. */
const nearestPlayers: Policy['holders'] = (places) => (subject, members, copies) => {
  const gapOf = (id: string): number => squaredDistance(places.get(id)!, places.get(subject.key)!);
  return members
    .map(({ id }) => id)
    .sort((a, b) => gapOf(a) - gapOf(b))
    .slice(0, copies);
};

export const POLICIES: Record<string, Policy> = {
  Pithos: { copies: 6, hasOverlay: true, holders: rendezvous },
  overlay: { copies: 0, hasOverlay: true, holders: rendezvous },
  'super peer': { copies: WITH_STANDBY, hasOverlay: false, holders: superPeers },
  hybrid: { copies: WITH_STANDBY, hasOverlay: true, holders: superPeers },
  distance: { copies: WITH_STANDBY, hasOverlay: false, holders: nearestPlayers },
};

/** Makes a store write straight to the group's holders, with no agreement, and put nothing into the overlay. */
export function dropOverlayTier({ store }: Player): void {
  const { writer, client, copies, membership, parts } = store.assembly;
  parts.router.serve(OFFER, () => ({ refusal: 'unknown' as const, parcel: undefined }));
  writer.put = async (draft) => {
    const entry = (await parts.notary.sign(draft, client.lastSeen(draft.key), membership.at)) as Signed;
    client.see(entry.key, entry);
    if (copies.elsewhere(entry)) await copies.publish(entry);
    else await Promise.all(copies.holdersOf(entry.key).map((holder) => parts.exchange.ask(holder, PUSH, { entry })));
    return entry;
  };
}
