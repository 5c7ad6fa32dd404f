// Choosing versions of mods that satisfy what was asked for and each other.
import rcompare from 'semver/functions/rcompare.js';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import type { ModVersion } from '../../../social/api/mods.js';
import type { Work } from '../context.js';
import { Refusal } from '../refusal.js';

const MAX_MODS = 64;
/** The problem is NP-hard, so the search is cut off after it has looked at this many versions. */
const MAX_STEPS = 20_000;

type Need = readonly [name: string, range: string];
type Candidate = ModVersion & { readonly needs: readonly Need[] };

/** Newest first. */
export async function versionsOf({ db }: Work, name: string): Promise<Candidate[]> {
  const rows = await db.selectFrom('mods').selectAll().where('name', '=', name).where('isWhole', '=', 1).execute();
  return rows
    .map(({ id, version, publisher, bytes, dependencies }) => ({
      id,
      name,
      version,
      publisher,
      bytes,
      needs: Object.entries(JSON.parse(dependencies) as Record<string, string>),
    }))
    .sort((a, b) => rcompare(a.version, b.version));
}

export function checkRanges(ranges: Record<string, string>, field: string): void {
  const [name] = Object.entries(ranges).find(([, range]) => validRange(range) === null) ?? [];
  if (name !== undefined)
    throw new Refusal(
      'bad-request',
      `${field}.${name} must be a range of versions, such as "^1.2.0".`,
      `${field}.${name}`,
    );
}

/** Tries the newest version first, and goes back when it leads to a clash. Dependencies come first in the result. */
export async function resolveMods(work: Work, ranges: Record<string, string>): Promise<ModVersion[]> {
  checkRanges(ranges, 'mods');
  const known = new Map<string, Candidate[]>();
  let steps = 0;
  let unmet: Need = ['', ''];

  async function choose(
    [need, ...rest]: readonly Need[],
    chosen: ReadonlyMap<string, Candidate>,
  ): Promise<typeof chosen | undefined> {
    if (!need) return chosen;
    const [name, range] = need;
    if (!known.has(name)) known.set(name, await versionsOf(work, name));
    const candidates = chosen.has(name) ? [chosen.get(name)!] : known.get(name)!;
    steps += 1 + candidates.length;
    if (steps > MAX_STEPS || chosen.size > MAX_MODS)
      throw new Refusal('limit-reached', 'These mods have too many dependencies to resolve.', 'mods');
    const fitting = candidates.filter(({ version }) => satisfies(version, range));
    if (fitting.length === 0) unmet = need;
    for (const mod of fitting) {
      const all = await choose(chosen.has(name) ? rest : [...rest, ...mod.needs], new Map(chosen).set(name, mod));
      if (all) return all;
    }
    return undefined;
  }

  const chosen = await choose(Object.entries(ranges), new Map());
  if (!chosen)
    throw new Refusal('not-found', `No version of the mod "${unmet[0]}" is ${unmet[1]} and fits the others.`, 'mods');
  const [visited, ordered]: [Set<string>, ModVersion[]] = [new Set(), []];
  const visit = (name: string): void => {
    if (visited.has(name)) return;
    const { needs, ...version } = chosen.get(name)!;
    visited.add(name);
    for (const [dependency] of needs) visit(dependency);
    ordered.push(version);
  };
  Object.keys(ranges).forEach(visit);
  return ordered;
}
