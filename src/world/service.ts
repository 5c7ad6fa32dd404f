// A leader's work. It tells each member of everyone in its range, and other leaders of the members near their posts.
import { distance } from '../space/geometry.js';
import { type Contacts, type Known, MAX_SERVED_FEEDS } from './contacts.js';
import { KEEP, type Outlook, outlookOf, rangeOf, wants } from './outlook.js';
import { nimbusOf } from './self.js';
import type { Tie } from './tie.js';

/** Fewer than a member takes, so that it never has to refuse one. */
const MAX_SERVED = 512;
/** A new member's crowd comes in a few rounds, nearest first, and not in one burst. */
const OFFERS_PER_ROUND = MAX_SERVED_FEEDS / 4;

export const SERVE_EVERY_MS = 400;
/** A player is told of this long before it can be in range. */
const LEAD_SECONDS = 0.8;

export function serve(tie: Tie, contacts: Contacts, closingSpeed: number, nowMs: number): void {
  const outlook = outlookOf(tie);
  if (outlook === undefined || !tie.isUsable) return;
  const margin = Math.max(outlook.margin, Math.min(nimbusOf(outlook.stance) / 2, LEAD_SECONDS * closingSpeed));
  const beyond = tie.serves === 'member' ? beyondMember : beyondLeader;
  for (const contact of tie.outflows.keys()) {
    if (beyond(outlook, contact) <= KEEP * margin || wants(outlook, contact, KEEP)) continue;
    tie.mention({ type: 'end', handle: tie.stopPassing(contact), hasLeft: false });
  }
  const news: Known[] = [];
  for (const contact of contacts.all()) {
    if (beyond(outlook, contact) <= margin && contacts.mayOffer(contact, tie)) news.push(contact);
  }
  if (news.length === 0) return;
  const byDistance = (a: Known, b: Known): number => distance(outlook, a) - distance(outlook, b);
  news.sort(byDistance).length = Math.min(news.length, OFFERS_PER_ROUND);
  const fed = tie.outflows.size + news.length > MAX_SERVED ? [...tie.outflows.keys()].sort(byDistance) : [];
  for (const contact of news) {
    if (tie.outflows.size >= MAX_SERVED) {
      const farthest = fed.pop()!;
      if (distance(outlook, farthest) < distance(outlook, contact) + margin) return;
      tie.mention({ type: 'end', handle: tie.stopPassing(farthest), hasLeft: false });
    }
    tie.offer(contact, nowMs);
  }
}

/** How far a contact is out of the range in which the other end is to hear of it. */
function beyondMember(member: Outlook, contact: Known): number {
  return distance(member, contact) - rangeOf(member.stance, contact.report.stance);
}

function beyondLeader({ stance: { post }, watch }: Outlook, contact: Known): number {
  const isOwnMember = contact.hops === 0 && contact.best!.from.serves === 'member';
  return post && isOwnMember ? distance(post, contact) - post.radius - watch : Infinity;
}
