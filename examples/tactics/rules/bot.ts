// An opponent that has only a player's orders. Every few seconds it takes the best pot that it can afford.
import { length, SITES } from './map.js';
import { type Order, postings } from './orders.js';
import { MAX_ARMY, NOBODY, type State, TICK_RATE } from './schema.js';

/** A person gives orders faster, which is what makes the bot beatable. */
const THINK_TICKS = 3 * TICK_RATE;
/** How many more jellies it sends than the defence has now. */
const MARGIN = 6;

export function planOrder(state: State, seat: number, tick: number): Order | undefined {
  // The seats think at different ticks, or two bots would mirror each other for ever.
  if ((tick + 17 * seat) % THINK_TICKS !== 0) return undefined;
  const { pots, players } = state;
  const own = postings(state, seat);
  const rivals = [...players.ids()].filter((other) => other !== seat).map((other) => postings(state, other));
  const threatAt = (pot: number): number => rivals.reduce((sum, counts) => sum + counts[pot]!, 0);
  const idle = [...pots.ids()].filter((pot) => pots.owner[pot] === seat && own[pot]! > 0 && threatAt(pot) === 0);
  // A full army breeds no more, so waiting gains nothing.
  const isFull = players.army[seat]! >= MAX_ARMY;

  let best: { order: Order; price: number } | undefined;
  for (const to of pots.ids()) {
    const isOwn = pots.owner[to] === seat;
    const needed = threatAt(to) - own[to]! + (isOwn ? -pots.guard[to]! : pots.guard[to]! + MARGIN);
    if (needed <= 0) continue;
    const from: number[] = [];
    let sent = 0;
    for (const pot of idle.toSorted((a, b) => distance(a, to) - distance(b, to))) {
      if (sent >= needed) break;
      from.push(pot);
      sent += own[pot]!;
    }
    if (sent === 0 || (sent < needed && !isFull)) continue;
    const worth = SITES[to]!.size + (pots.owner[to] === NOBODY ? 1 : 2);
    const price = (needed + 4 * distance(from.at(-1)!, to)) / worth;
    if (best === undefined || price < best.price) best = { order: { from, to }, price };
  }
  return best?.order;
}

function distance(a: number, b: number): number {
  return length(SITES[a]!.x - SITES[b]!.x, SITES[a]!.y - SITES[b]!.y);
}
