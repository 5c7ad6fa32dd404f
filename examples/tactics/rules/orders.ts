// The one order there is: all of a player's jellies that are posted at some pots go to another.
import { SITES } from './map.js';
import type { State } from './schema.js';

export interface Order {
  readonly from: readonly number[];
  readonly to: number;
}

/** A command can hold anything at all. An order names no seat and no jelly, so it cannot move another's. */
export function readOrder({ name, data }: { name: string; data?: unknown }): Order | undefined {
  if (name !== 'send') return undefined;
  const { from, to } = Object(data) as Record<string, unknown>;
  if (!Array.isArray(from) || from.length > SITES.length || !isPot(to)) return undefined;
  // Spread, since `every` skips the holes of a sparse array.
  const pots = [...(from as unknown[])];
  return pots.every(isPot) ? { from: pots, to } : undefined;
}

export function obey({ units }: State, seat: number, { from, to }: Order): void {
  for (const id of units.ids()) {
    if (units.seat[id] === seat && from.includes(units.post[id]!)) units.post[id] = to;
  }
}

/** How many of a seat's jellies are posted at each pot, once it has obeyed these orders too. */
export function postings({ units }: State, seat: number, orders: readonly Order[] = []): number[] {
  const counts = SITES.map(() => 0);
  for (const id of units.ids()) if (units.seat[id] === seat) counts[postAfter(units.post[id]!, orders)]!++;
  return counts;
}

export function postAfter(post: number, orders: readonly Order[]): number {
  return orders.reduce((at, { from, to }) => (from.includes(at) ? to : at), post);
}

function isPot(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < SITES.length;
}
