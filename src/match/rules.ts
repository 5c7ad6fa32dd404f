// The rules of a match as terms, which the hub can compare without understanding them.
import { hashBytes } from '../base/hash.js';
import { DAY_MS } from '../base/time.js';
import type { PeerId, Term } from '../wire/hub-protocol.js';
import { encodeValue } from '../wire/value.js';
import type { MatchRules, Sync } from './types.js';

export const SYNCS: readonly Sync[] = ['rollback', 'lockstep', 'bucket'];
export const RULE_NAMES = [
  'minPlayers',
  'peers',
  'lateJoin',
  'holdSeatMs',
  'settings',
  'sync',
  'commitReveal',
  'record',
  'ranked',
] as const;
export const MAX_HOLD_MS = DAY_MS;
const USUAL_HOLD_MS = 60_000;

/** The creator's rules, as every peer needs them in play. */
export interface Rules {
  readonly sync: Sync;
  readonly lateJoin: boolean;
  readonly holdSeatMs: number;
  readonly commitReveal: boolean;
  readonly record: boolean;
  readonly ranked: boolean;
  readonly invited: readonly PeerId[];
}

/** `minPlayers` is the number to use if the caller gave none. */
export function ruleTerms(given: MatchRules, minPlayers: number): Term[] {
  const digest = (value: unknown, name: string): string =>
    hashBytes(0, encodeValue(value, name, { sortKeys: true })).toString(36);
  const values: Record<(typeof RULE_NAMES)[number], string | number | boolean> = {
    minPlayers,
    peers: digest(given.peers, 'peers'),
    lateJoin: given.lateJoin ?? false,
    holdSeatMs: given.holdSeatMs ?? USUAL_HOLD_MS,
    settings: digest(given.settings, 'settings'),
    sync: given.sync ?? 'rollback',
    commitReveal: given.commitReveal ?? false,
    record: given.record ?? given.ranked ?? false,
    ranked: given.ranked ?? false,
  };
  return RULE_NAMES.map((name) => ({ name, value: String(values[name]), stated: given[name] !== undefined }));
}

/** The terms are another peer's, so whatever makes no sense reads as the default. */
export function rulesFrom(terms: readonly Term[], invited: readonly PeerId[]): Rules {
  const valueOf = (name: string): string | undefined => terms.find((term) => term.name === name)?.value;
  const sync = SYNCS.find((each) => each === valueOf('sync')) ?? 'rollback';
  const holdSeatMs = Number(valueOf('holdSeatMs'));
  // To come late or to come back is to take another's state, which a ranked match never does.
  const ranked = valueOf('ranked') === 'true';
  return {
    sync,
    ranked,
    lateJoin: !ranked && valueOf('lateJoin') === 'true',
    holdSeatMs: ranked ? 0 : holdSeatMs >= 0 && holdSeatMs <= MAX_HOLD_MS ? holdSeatMs : USUAL_HOLD_MS,
    commitReveal: sync === 'lockstep' && valueOf('commitReveal') === 'true',
    record: ranked || valueOf('record') === 'true',
    invited,
  };
}
