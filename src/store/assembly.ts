// Puts the parts of one store together, starts them, and stops them.
import { Overlay } from '../overlay/overlay.js';
import type { PeerCore } from '../peer/peer.js';
import { Client } from './client.js';
import { Coordinator } from './durable/coordinator.js';
import { Holder } from './durable/holder.js';
import { Lookout } from './durable/lookout.js';
import { Quotas } from './durable/quotas.js';
import { Repair } from './durable/repair.js';
import { Vicinity } from './durable/vicinity.js';
import { Atlas } from './groups/atlas.js';
import { GroupCopies } from './groups/copies.js';
import { Custody } from './groups/custody.js';
import { Listing } from './groups/listing.js';
import { Membership } from './groups/membership.js';
import { Upkeep } from './groups/upkeep.js';
import { Notary } from './notary.js';
import type { Settings } from './options.js';
import type { Parts } from './parts.js';
import type { Placement } from './placement.js';
import { Reader } from './reader.js';
import type { Reporter } from './reporter.js';
import type { Vault } from './vault.js';
import { Writer } from './writer.js';

/** A keeper has a link to the root of every key. */
const KEEPER_LINKS = 4096;

export class Assembly {
  readonly parts: Parts;
  readonly vicinity: Vicinity;
  readonly membership: Membership;
  readonly client: Client;
  readonly copies: GroupCopies;
  readonly reader: Reader;
  readonly writer: Writer;
  readonly listing: Listing;
  readonly #atlas: Atlas;
  readonly #lookout: Lookout;
  readonly #repair: Repair;
  readonly #upkeep: Upkeep;

  constructor(peer: PeerCore, settings: Settings, placement: Placement, vault: Vault, reporter: Reporter) {
    // The vicinity writes the true card before anyone sees it.
    const overlay = new Overlay(peer, `store:${settings.name}`, settings.light ? undefined : new Uint8Array());
    const { exchange, router } = overlay;
    const notary = new Notary(peer, settings, reporter);
    const parts = (this.parts = { peer, settings, placement, overlay, exchange, router, notary, vault, reporter });
    const vicinity = (this.vicinity = new Vicinity(parts));
    const holder = new Holder(parts, vicinity);
    const quotas = new Quotas(parts, vicinity);
    const client = (this.client = new Client(parts));
    const atlas = (this.#atlas = new Atlas(parts));
    const membership = (this.membership = new Membership(parts, atlas));
    const copies = (this.copies = new GroupCopies(parts, membership, atlas));
    const custody = new Custody(parts, membership, client, copies);
    this.#lookout = new Lookout(parts, holder);
    this.#repair = new Repair(parts, vicinity, holder, new Coordinator(parts, vicinity, holder, quotas));
    this.#upkeep = new Upkeep(parts, membership, copies, client, vicinity);
    this.reader = new Reader(parts, client, copies);
    this.writer = new Writer({ ...parts, client, quotas, membership, copies, custody });
    this.listing = new Listing(parts, membership, atlas, vicinity);
    // What the overlay has settled goes for the group's copy too, above all after a fork.
    holder.events.on('committed', (entry) => vault.copies.has(entry.key) && copies.keep(entry));
    reporter.on('fork', ({ key }) => client.see(key, undefined));
    if (settings.keeper) peer.connections.makeRoomFor(KEEPER_LINKS);
  }

  async start(): Promise<void> {
    const { overlay, settings, exchange } = this.parts;
    const joined = settings.light ? undefined : overlay.join();
    const [lastPlayer] = await Promise.all([this.#atlas.lastPlayer(), this.vicinity.findKeepers(), joined]);
    if (exchange.closed) return;
    this.vicinity.arrive(lastPlayer);
    this.#repair.start();
    await this.membership.start();
  }

  async stop(): Promise<void> {
    const { overlay, vault } = this.parts;
    await this.writer.finished();
    this.vicinity.leave();
    const withdrawn = overlay.withdraw();
    this.#lookout.close();
    const handedOver = [this.#repair.handOver(), this.#upkeep.handOver()];
    this.membership.close();
    await Promise.all([withdrawn, ...handedOver]);
    overlay.close();
    await vault.close();
  }
}
