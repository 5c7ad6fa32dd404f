// Which players a peer cares about. It asks this for itself, and its neighbours ask it on its behalf.
import type { Point } from '../game/types.js';
import { distance } from '../space/geometry.js';
import { encloses } from '../space/voronoi.js';
import type { Contact } from './contact.js';
import type { Stance } from './protocol.js';
import type { Tie } from './tie.js';

/** What is offered at the margin is kept until it is this many margins out, so that it does not come and go. */
export const KEEP = 1.3;

export interface Outlook extends Readonly<Point> {
  readonly stance: Stance;
  /** The most that it follows by its own means. A crowd makes this less than its nimbus. */
  readonly reach: number;
  /** How much further it looks, so as to know a player before it senses it. */
  readonly margin: number;
  /** For a leader, how far its members sense. */
  readonly watch: number;
  /** Of its Voronoi cell. */
  readonly corners: readonly Readonly<Point>[];
}

/** From how far one player senses another, by the best of its senses. */
export function rangeOf({ nimbi }: Stance, { auras }: Stance): number {
  let range = 0;
  for (let sense = 0; sense < nimbi.length; sense++) range = Math.max(range, Math.min(nimbi[sense]!, auras[sense]!));
  return range;
}

/** Those that it senses or soon may, the leaders that it may need, and its enclosing neighbours however far they are. */
export function wants(outlook: Outlook, contact: Contact, margins = 1): boolean {
  const { stance } = contact.report;
  const margin = margins * outlook.margin;
  if (distance(outlook, contact) <= Math.min(outlook.reach, rangeOf(outlook.stance, stance)) + margin) return true;
  if (stance.post) {
    const own = outlook.stance.post;
    const gap = distance(own ?? outlook, stance.post) - stance.post.radius - (own ? own.radius + outlook.watch : 0);
    if (gap <= 2 * margin) return true;
  }
  return encloses(contact, outlook, outlook.corners, margin / 2);
}

/** That of a tie's other end, once it has asked. */
export function outlookOf({ asked, contact }: Tie): Outlook | undefined {
  if (!asked || !contact) return undefined;
  const { reach, margin, watch, corners } = asked;
  return { x: contact.x, y: contact.y, stance: contact.report.stance, reach, margin, watch, corners };
}
