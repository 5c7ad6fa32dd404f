// The seekers of one proposal agree among themselves whether it stands, so that no failure of a desk can split them.
//
// Each tells all the others its stance. Whoever has every 'yes' commits. One who has said 'yes' cannot simply give up,
// since another may have committed already: it says 'doubt', counts no more votes, and follows anyone who has decided.
// The proposal is off once all who can be reached are in doubt.
import { sha256 } from '@noble/hashes/sha2.js';
import type { Cancel } from '../base/env.js';
import { toHex } from '../base/hex.js';
import { nothing, procedure } from '../overlay/procedure.js';
import type { PeerId } from '../wire/certificate.js';
import { encode, hex, oneOf, optional, struct } from '../wire/codec.js';
import type { Post } from './post.js';
import { Proposal } from './protocol.js';

/** A peer's stance only moves to the right. 'no' is its own refusal, and 'off' its knowing that nobody will commit. */
const STANCES = ['open', 'yes', 'doubt', 'commit', 'no', 'off'] as const;
export type Stance = (typeof STANCES)[number];

const KEY_BYTES = 10;
/** The proposal comes along, in case the desk did not live to tell everyone. */
export const VOTE = procedure(
  1,
  struct({ key: hex(KEY_BYTES), stance: oneOf(...STANCES), proposal: optional(Proposal) }),
  nothing,
);

const CHECK_EVERY_MS = 250;
const CHECKS_PER_REPEAT = 4;
/** Silence is counted in checks, so that a machine that has slept does not blame the others. */
const CHECKS_UNTIL_GONE = 20;

export function keyOf(proposal: Proposal): string {
  return toHex(sha256(encode(Proposal, proposal)).subarray(0, KEY_BYTES));
}

export function isFinal(stance: Stance): boolean {
  return STANCES.indexOf(stance) >= STANCES.indexOf('commit');
}

interface Partner {
  stance: Stance | undefined;
  silentChecks: number;
}

export class Pact {
  readonly key: string;
  readonly proposal: Proposal;
  stance: Stance = 'open';
  readonly #post: Post;
  readonly #partners: Map<PeerId, Partner>;
  readonly #decided: (pact: Pact) => void;
  #checksLeft: number;
  #cancelCheck: Cancel | undefined;

  /** `patienceMs` is how long all may take to vote. `via` has links to them all. */
  constructor(
    post: Post,
    proposal: Proposal,
    via: PeerId | undefined,
    patienceMs: number,
    decided: (pact: Pact) => void,
  ) {
    const others = proposal.cards.filter(({ peer }) => peer !== post.peer.id);
    this.key = keyOf(proposal);
    this.proposal = proposal;
    this.#post = post;
    this.#decided = decided;
    this.#partners = new Map(others.map(({ peer }) => [peer, { stance: undefined, silentChecks: 0 }]));
    this.#checksLeft = Math.ceil(patienceMs / CHECK_EVERY_MS);
    this.#cancelCheck = post.env.after(CHECK_EVERY_MS, () => this.#check());
    for (const { peer } of others) post.introduce(peer, via);
  }

  /** Who has refused, has vanished, or has let the time run out. */
  get culprits(): PeerId[] {
    const isCulprit = (partner: Partner): boolean =>
      partner.stance === 'no' ||
      this.#isGone(partner) ||
      (this.#checksLeft <= 0 && (partner.stance ?? 'open') === 'open');
    return [...this.#partners].filter(([, partner]) => isCulprit(partner)).map(([peer]) => peer);
  }

  accept(): void {
    if (this.stance === 'open') this.#take('yes');
  }

  /** After `accept`, the match may still come about. */
  withdraw(): void {
    if (this.stance === 'open') this.#take('no');
    else if (this.stance === 'yes') this.#take('doubt');
  }

  hear(from: PeerId, stance: Stance): void {
    const partner = this.#partners.get(from);
    if (!partner || (partner.stance && STANCES.indexOf(stance) <= STANCES.indexOf(partner.stance))) return;
    partner.stance = stance;
    this.#review();
  }

  #review(): void {
    const partners = [...this.#partners.values()];
    const anyone = (...stances: Stance[]): boolean => partners.some(({ stance }) => stance && stances.includes(stance));
    const isShaken = anyone('doubt') || this.#checksLeft <= 0 || partners.some((partner) => this.#isGone(partner));
    if (isFinal(this.stance)) return;
    if (anyone('commit') && this.stance !== 'open') this.#take('commit');
    else if (anyone('no', 'off') || (this.stance === 'open' && isShaken)) this.#take('off');
    else if (this.stance === 'yes' && partners.every(({ stance }) => stance === 'yes')) this.#take('commit');
    else if (this.stance === 'yes' && isShaken) this.#take('doubt');
    else if (this.stance === 'doubt' && partners.every((each) => each.stance === 'doubt' || this.#isGone(each)))
      this.#take('off');
  }

  /** One whose link lives but who never decides is given as long again as one who is silent. */
  #isGone({ silentChecks }: Partner): boolean {
    return silentChecks >= CHECKS_UNTIL_GONE || this.#checksLeft <= -2 * CHECKS_UNTIL_GONE;
  }

  #take(stance: Stance): void {
    this.stance = stance;
    this.#tellAll();
    if (!isFinal(stance)) return this.#review();
    this.#cancelCheck?.();
    this.#decided(this);
  }

  #tellAll(): void {
    const { key, stance } = this;
    for (const [peer, partner] of this.#partners) {
      this.#post.tell(peer, VOTE, { key, stance, proposal: partner.stance ? undefined : this.proposal });
    }
  }

  #check(): void {
    const post = this.#post;
    if (post.closed) return;
    this.#cancelCheck = post.env.after(CHECK_EVERY_MS, () => this.#check());
    for (const [peer, partner] of this.#partners) {
      partner.silentChecks = post.isLinked(peer) && !post.isSilent(peer) ? 0 : partner.silentChecks + 1;
    }
    // A link that was lost has taken its messages with it. Repeating also shows who has fallen silent.
    if (--this.#checksLeft % CHECKS_PER_REPEAT === 0) this.#tellAll();
    this.#review();
  }
}
