// The peers under one join code: who may come, which seats each gets, and whom a latecomer should ask.
import type { FromHub, GroupMember, Message, PeerId, Refusal, Start, Term, ToHub } from '../wire/hub-protocol.js';
import type { Session } from './session.js';

export type Join = Message<ToHub, 'join'>;

export interface Applicant {
  readonly session: Session;
  readonly join: Join;
}

/** Each spectator is sent to an earlier one, so that they form a tree with this many branches at each. */
const SPECTATOR_BRANCHES = 3;
const MAX_CONTACTS = 8;

export class Group {
  /** In order of arrival. */
  members: Applicant[] = [];
  spectators: Applicant[] = [];
  start: Start | undefined;
  /** Those whom this hub seated at the start. Any other member only says that it plays. */
  founders: readonly PeerId[] = [];
  /** The first to arrive decides the rules. */
  readonly rules: Join;

  constructor(rules: Join) {
    this.rules = rules;
    this.start = rules.playing;
  }

  get isComplete(): boolean {
    return this.#seatsTaken >= this.rules.startsAt;
  }

  /** Seats follow the invitation if there is one, and otherwise the order of arrival. */
  get roster(): GroupMember[] {
    const { invited } = this.rules;
    const roster: GroupMember[] = [];
    let nextSeat = 0;
    for (const peer of invited.length > 0 ? new Set(invited) : this.members.map(({ session }) => session.id)) {
      const join = this.members.find(({ session }) => session.id === peer)?.join;
      if (join)
        roster.push({ seats: Array.from({ length: join.seatCount }, () => nextSeat++), peer, profile: join.profile });
      else nextSeat++;
    }
    return roster;
  }

  /** Whether a started match has room is for its players to say, since only they know which seats are held. */
  objection({ session, join }: Applicant): { reason: Refusal; term?: Term } | undefined {
    const { terms, invited, capacity } = this.rules;
    for (const { name, value, stated } of join.terms) {
      const term = terms.find((each) => each.name === name) ?? { name, value: '', stated: false };
      if (stated && term.value !== value) return { reason: 'differs', term };
    }
    if (this.members.some((member) => member.session === session)) return { reason: 'duplicate' };
    if (join.seatCount === 0) return undefined;
    if (invited.length > 0 && !invited.includes(session.id)) return { reason: 'uninvited' };
    if (join.playing)
      return join.playing.id === this.start?.id && this.members.length < 2 * capacity ? undefined : { reason: 'busy' };
    // Every invited peer that has yet to come keeps a seat.
    const kept = Math.max(0, invited.length - this.members.length - 1);
    return this.start || this.#seatsTaken + join.seatCount + kept <= capacity ? undefined : { reason: 'full' };
  }

  /** Whether this one is believed that the match is over. While a founder is there, only founders are. */
  mayEnd(applicant: Applicant): boolean {
    const isFounder = ({ session }: Applicant): boolean => this.founders.includes(session.id);
    return this.members.includes(applicant) && (isFounder(applicant) || !this.members.some(isFounder));
  }

  charter(start: Start): Pick<Message<FromHub, 'started'>, 'start' | 'terms' | 'invited' | 'settings'> {
    const { terms, invited, settings } = this.rules;
    return { start, terms, invited, settings };
  }

  /** The players, and before them, for a spectator, its parent in the tree and that one's forebears. */
  contactsFor(applicant: Applicant): PeerId[] {
    const forebears: Applicant[] = [];
    for (let place = this.spectators.indexOf(applicant); place > 0;) {
      place = Math.floor((place - 1) / SPECTATOR_BRANCHES);
      forebears.push(this.spectators[place]!);
    }
    return [...forebears.slice(0, MAX_CONTACTS), ...this.members.slice(0, MAX_CONTACTS)].map(
      ({ session }) => session.id,
    );
  }

  get #seatsTaken(): number {
    return this.members.reduce((seats, { join }) => seats + join.seatCount, 0);
  }
}
