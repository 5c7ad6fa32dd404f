// The peers under one join code: who may come, which seat each gets, and when play starts.
import type { GroupMember, Message, PeerId, Refusal, Term, ToHub } from '../wire/hub-protocol.js';
import type { Session } from './session.js';

export type Join = Message<ToHub, 'join'>;

export interface Applicant {
  readonly session: Session;
  readonly join: Join;
}

export class Group {
  /** In order of arrival. */
  members: Applicant[] = [];
  started = false;
  /** The first to arrive decides the rules. */
  readonly rules: Join;

  constructor(rules: Join) {
    this.rules = rules;
  }

  get isComplete(): boolean {
    return this.members.length >= this.rules.startsAt;
  }

  /** Seats follow the invitation if there is one, and otherwise the order of arrival. */
  get roster(): GroupMember[] {
    const seatOf = (peer: PeerId, place: number): number =>
      this.rules.invited.length > 0 ? this.rules.invited.indexOf(peer) : place;
    return this.members
      .map(({ session, join }, place) => ({ seat: seatOf(session.id, place), peer: session.id, profile: join.profile }))
      .sort((a, b) => a.seat - b.seat);
  }

  objection({ session, join }: Applicant): { reason: Refusal; term?: Term } | undefined {
    const { terms, invited, capacity } = this.rules;
    for (const { name, value, stated } of join.terms) {
      const term = terms.find((each) => each.name === name) ?? { name, value: '', stated: false };
      if (stated && term.value !== value) return { reason: 'differs', term };
    }
    if (this.members.some((member) => member.session === session)) return { reason: 'duplicate' };
    if (invited.length > 0 && !invited.includes(session.id)) return { reason: 'uninvited' };
    if (this.members.length >= capacity) return { reason: 'full' };
    return this.started ? { reason: 'started' } : undefined;
  }
}
