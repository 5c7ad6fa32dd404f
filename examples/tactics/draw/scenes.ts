// What the stage is to show: a battle with the player's own orders already in it, or the picture behind the menu.
import { scatter, TURN } from '../../shared/draw/brush.js';
import type { Commander } from '../commander.js';
import type { SiegeSession } from '../game.js';
import { fullGuardOf, HOMES, length, SITES } from '../rules/map.js';
import { postAfter, postings } from '../rules/orders.js';
import { NOBODY, Phase, TICK_RATE } from '../rules/schema.js';
import type { Scene, UnitView } from './stage.js';

/** A jelly this far from its post is on the march. */
const MARCH_DISTANCE = 4;

export function matchScene(session: SiegeSession, commander: Commander): Scene {
  const { state, previous, alpha, ticks } = session.shown;
  const ownSeat = session.match.seat;
  const { units } = state;
  const before = previous.units;
  const orders = commander.pendingOrders;
  const views: UnitView[] = [];
  const marches = new Map<number, { x: number; y: number; count: number }>();
  for (const id of units.ids()) {
    // A reused id is another jelly, which must not slide over from where the last one popped.
    const from = before.has(id) && before.generation(id) === units.generation(id) ? before : units;
    const x = from.x[id]! + (units.x[id]! - from.x[id]!) * alpha;
    const y = from.y[id]! + (units.y[id]! - from.y[id]!) * alpha;
    const isOwn = units.seat[id] === ownSeat;
    const post = isOwn ? postAfter(units.post[id]!, orders) : units.post[id]!;
    const site = SITES[post]!;
    const key = `${id} ${units.generation(id)}`;
    views.push({ key, id, x, y, seat: units.seat[id]!, goal: site, isSelected: isOwn && commander.selected.has(post) });
    if (!isOwn || length(site.x - x, site.y - y) < MARCH_DISTANCE) continue;
    const sum = marches.get(post) ?? { x: 0, y: 0, count: 0 };
    marches.set(post, { x: sum.x + x, y: sum.y + y, count: sum.count + 1 });
  }

  const { aim, selected } = commander;
  const posted = postings(state, ownSeat, orders);
  const target = aim && (aim.pot === undefined ? aim.point : SITES[aim.pot]!);
  return {
    seconds: (ticks + alpha) / TICK_RATE,
    ownSeat,
    units: views,
    pots: SITES.map((_, pot) => {
      const { owner, guard } = state.pots.row(pot);
      const isAway = owner !== NOBODY && state.players.row(owner).isAway;
      const tag = isAway
        ? 'away'
        : owner !== NOBODY && state.phase === Phase.countdown
          ? session.tagOf(owner)
          : undefined;
      return { owner, guard, tag, ownJellies: posted[pot]!, isSelected: selected.has(pot) };
    }),
    arrows: [
      ...[...marches].map(([pot, { x, y, count }]) => ({
        from: { x: x / count, y: y / count },
        to: SITES[pot]!,
        isOrdered: true,
      })),
      ...(target ? [...selected].map((pot) => ({ from: SITES[pot]!, to: target, isOrdered: false })) : []),
    ],
  };
}

export function menuScene(seconds: number): Scene {
  const units = Array.from({ length: 160 }, (_, id): UnitView => {
    const seat = id % HOMES.length;
    const goal = SITES[HOMES[seat]!]!;
    const radius = 1.5 + 1.1 * scatter(id);
    const angle = id * 0.382 * TURN + (seconds * 0.6) / radius;
    return {
      id,
      seat,
      goal,
      x: goal.x + radius * Math.cos(angle),
      y: goal.y + radius * Math.sin(angle),
      isSelected: false,
    };
  });
  const pots = SITES.map((site, pot) => ({
    owner: HOMES.indexOf(pot),
    guard: fullGuardOf(site),
    ownJellies: 0,
    isSelected: false,
  }));
  return { seconds, ownSeat: NOBODY, units, pots, arrows: [] };
}
