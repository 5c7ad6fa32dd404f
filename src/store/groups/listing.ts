// Finding the objects near a point. Each group that may have some gathers them from its members.
import { PlaymeshError } from '../../base/errors.js';
import type { Point } from '../../game/types.js';
import { squaredDistance } from '../../overlay/boards.js';
import type { PeerId } from '../../peer/types.js';
import type { ValueOf } from '../../wire/codec.js';
import { WHEN_UNKNOWN } from '../client.js';
import type { Vicinity } from '../durable/vicinity.js';
import { isLive, latestOf, type Mark, outranks, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import { type Atlas, siteOf } from './atlas.js';
import type { Membership } from './membership.js';
import { type Area, GATHER, LIST, SHOW } from './protocol.js';

const MAX_GATHERED_BYTES = 4 * 1024 * 1024;
/** For one asker. A few bytes set one off, and it may fetch hundreds of objects. */
const MAX_GATHERINGS = 32;
const MEMBER_PATIENCE_MS = 1500;
const GROUP_PATIENCE_MS = 8000;

function nearestWithin<Item extends { key: string; at: Point }>(area: Area, items: Iterable<Item>): Item[] {
  const { at, radius, limit, prefix } = area;
  const within = [...items].filter(
    (item) => item.key.startsWith(prefix) && squaredDistance(item.at, at) <= radius * radius,
  );
  return within.sort((a, b) => squaredDistance(a.at, at) - squaredDistance(b.at, at)).slice(0, limit);
}

export class Listing {
  readonly #parts: Parts;
  readonly #membership: Membership;
  readonly #atlas: Atlas;
  readonly #vicinity: Vicinity;
  readonly #gatherings = new Map<PeerId, number>();

  constructor(parts: Parts, membership: Membership, atlas: Atlas, vicinity: Vicinity) {
    this.#parts = parts;
    this.#membership = membership;
    this.#atlas = atlas;
    this.#vicinity = vicinity;
    parts.exchange.serve(LIST, (area) => this.#list(area));
    parts.exchange.serve(SHOW, ({ key }) => this.#own(key));
    parts.exchange.serve(GATHER, (area, from) => this.#gatherFor(from, area));
  }

  async near(area: Area): Promise<Signed[]> {
    const { exchange, notary } = this.#parts;
    const { roster } = this.#membership;
    const listed = (await this.#atlas.near(area.at)) ?? roster?.nearby;
    const sites = [
      ...(roster ? [siteOf(roster)] : []),
      ...(listed ?? []).filter(({ group }) => group !== roster?.group),
    ];
    const gaps = sites.map(({ centre }) => Math.sqrt(squaredDistance(centre, area.at)));
    // No point of the area is nearer to a centre that lies further out than this.
    const asked = sites.filter(
      (site, index) => site.group !== roster?.group && gaps[index]! <= Math.min(...gaps) + 2 * area.radius,
    );
    const [own, ...theirs] = await Promise.all([
      this.#gather(area, this.#vicinity.keepers),
      ...asked.map(({ superPeer }) => exchange.ask(superPeer, GATHER, area, GROUP_PATIENCE_MS)),
    ]);
    // A group is listed twice for a while after its super peer has crashed.
    if (
      sites.length === 0 ||
      asked.some(({ group }) => !asked.some((site, index) => site.group === group && theirs[index]))
    ) {
      throw new PlaymeshError('unknown', 'A group near that point cannot be reached. Try again in a few seconds.');
    }
    const latest = new Map(own.entries.map((entry) => [entry.key, entry]));
    for (const [index, entries] of theirs.entries()) {
      for (const entry of entries ?? []) {
        const isNews = outranks(entry, latest.get(entry.key));
        if (isNews && (await notary.isAuthentic(entry, entry.key, asked[index]!.superPeer)))
          latest.set(entry.key, entry);
      }
    }
    const live = [...latest.values()].filter((entry) => isLive(entry, notary.dateMs));
    const found = nearestWithin(area, live);
    // As in a fast read, a copy at hand is better than nothing, but having none proves nothing.
    if (found.length > 0 || own.isVouchedFor) return found;
    throw new PlaymeshError('unknown', `Too few holders can be reached to tell what lies there. ${WHEN_UNKNOWN}`);
  }

  /** Overlay copies count too, since in a world that was empty the groups have nothing yet. */
  #own(key: string): Signed | undefined {
    const { records, copies } = this.#parts.vault;
    const record = records.get(key);
    return latestOf([copies.get(key), record?.isCommitted ? record.entry : undefined]);
  }

  /** A member of the overlay that is in doubt does not say that there is nothing. */
  #list(area: Area): ValueOf<typeof LIST.reply> | undefined {
    const { vault, notary, settings } = this.#parts;
    const keys = new Set([...vault.copies.keys(), ...vault.records.keys()]);
    const live = [...keys].map((key) => this.#own(key)).filter((entry) => isLive(entry, notary.dateMs));
    const listed = nearestWithin(area, live).map((mark) => ({ key: mark.key, mark, at: mark.at }));
    return listed.length > 0 || settings.light || this.#vicinity.canVouchForAbsence ? listed : undefined;
  }

  async #gatherFor(asker: PeerId, area: Area): Promise<Signed[] | undefined> {
    const underWay = this.#gatherings.get(asker) ?? 0;
    if (underWay >= MAX_GATHERINGS) {
      this.#parts.peer.drops.count('overLimit');
      return undefined;
    }
    this.#gatherings.set(asker, underWay + 1);
    try {
      return (await this.#gather(area, [])).entries;
    } finally {
      const left = this.#gatherings.get(asker)! - 1;
      if (left > 0) this.#gatherings.set(asker, left);
      else this.#gatherings.delete(asker);
    }
  }

  /** Members first say what they have, so that each object is then sent only once. */
  async #gather(area: Area, others: readonly PeerId[]): Promise<{ entries: Signed[]; isVouchedFor: boolean }> {
    const { exchange, peer, notary } = this.#parts;
    const { members = [] } = this.#membership.roster ?? {};
    // A light peer cannot tell whether the store is in doubt, and takes the word of its group.
    let isVouchedFor = this.#vicinity.canVouchForAbsence;
    const peers = [...new Set([peer.id, ...this.#membership.candidates.map(({ id }) => id), ...others])];
    const found = new Map<string, { key: string; at: Point; sources: { peer: PeerId; mark: Mark }[] }>();
    const asked = peers
      .filter((id) => !notary.isLiar(id))
      .map(async (id) => {
        const listed = await exchange.ask(id, LIST, area, MEMBER_PATIENCE_MS);
        isVouchedFor ||= listed?.length === 0 && members.some((member) => member.id === id && !member.isLight);
        for (const { key, mark, at } of listed ?? []) {
          if (!found.has(key)) found.set(key, { key, at, sources: [] });
          found.get(key)!.sources.push({ peer: id, mark });
        }
      });
    await Promise.all(asked);
    const entries = await Promise.all(
      nearestWithin(area, found.values()).map(({ key, sources }) => this.#fetch(key, sources)),
    );
    let bytes = 0;
    const fitting = entries
      .filter((entry) => entry !== undefined)
      .filter((entry) => (bytes += entry.bytes.length) <= MAX_GATHERED_BYTES);
    return { entries: fitting, isVouchedFor };
  }

  /** From the quickest of those with the latest version. */
  async #fetch(key: string, sources: { peer: PeerId; mark: Mark }[]): Promise<Signed | undefined> {
    const { exchange, notary } = this.#parts;
    for (const { peer } of sources.sort((a, b) => b.mark.version - a.mark.version)) {
      const entry = await exchange.ask(peer, SHOW, { key });
      if (entry && (await notary.isAuthentic(entry, key, peer))) return latestOf([entry, this.#own(key)]);
    }
    return undefined;
  }
}
