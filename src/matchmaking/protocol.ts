// What seekers and desks say to each other, on the hub and in a ring alike. docs/wire.md describes it.
import { Coordinate, roundTrip } from '../latency/coordinate.js';
import { key, peerId } from '../wire/certificate.js';
import {
  bool,
  type Codec,
  f64,
  list,
  oneOf,
  optional,
  struct,
  text,
  u32,
  union,
  type ValueOf,
  varint,
  where,
} from '../wire/codec.js';
import { MAX_CODE_LENGTH, MAX_GROUP_SIZE } from '../wire/hub-protocol.js';

export const SERVICE = 'matchmaking';
export const MAX_NAME_LENGTH = 64;
export const MAX_PLAYERS = MAX_GROUP_SIZE;
export const MAX_RATING = 1e9;
/** Stands for Infinity, which the wire does not carry. */
export const UNLIMITED = 1e12;
export const MAX_CONFIRM_MS = 120_000;
export const MAX_ATTRIBUTES = 8;
export const MAX_VALUES = 16;
export const MAX_WORD_LENGTH = 32;
/** Of a ticket's attributes together, so that the largest proposal fits one message of the hub. */
export const MAX_ATTRIBUTES_LENGTH = 1000;
export const MAX_AVOIDED = 64;
export const MAX_FINDINGS = 32;
export const MAX_PROBES = 6;
export const MAX_SEARCHES_PER_PEER = 8;
/** A seeker sends its ticket again this often, and a desk forgets one that has missed two turns. */
export const RENEW_EVERY_MS = 2000;
export const TICKET_LIFETIME_MS = 3 * RENEW_EVERY_MS;
export const PROBE_PATIENCE_MS = 2500;

const within = (least: number, most: number): Codec<number> => where(f64, (value) => value >= least && value <= most);
const word = text(MAX_WORD_LENGTH);
const rating = within(-MAX_RATING, MAX_RATING);
export const queueName = text(MAX_NAME_LENGTH);

export const Rules = where(
  struct({
    name: queueName,
    players: varint(MAX_PLAYERS),
    teams: varint(MAX_PLAYERS),
    plays: oneOf('match', 'room'),
    backfill: bool,
    initialWindow: within(0, UNLIMITED),
    windowPerSecond: within(0, MAX_RATING),
    maxWindow: within(0, UNLIMITED),
    maxRttMs: within(1, UNLIMITED),
    confirmMs: varint(MAX_CONFIRM_MS),
    isScored: bool,
    ladder: optional(queueName),
  }),
  ({ players, teams }) => players >= 2 && players % teams === 0,
);
export type Rules = ValueOf<typeof Rules>;

/** Values by name, sorted by name. Any name is safe as a key, even `__proto__`. */
function record<Value>(value: Codec<Value>): Codec<Readonly<Record<string, Value>>> {
  const entries = list(struct({ name: word, value }), MAX_ATTRIBUTES);
  return {
    write: (writer, values) =>
      entries.write(
        writer,
        Object.keys(values)
          .sort()
          .map((name) => ({ name, value: values[name]! })),
      ),
    read: (reader) => Object.fromEntries(entries.read(reader).map((entry) => [entry.name, entry.value])),
  };
}

const Attribute = struct({ name: word, values: list(word, MAX_VALUES) });

export function lengthOf(attributes: readonly ValueOf<typeof Attribute>[]): number {
  return attributes.reduce((sum, { name, values }) => sum + name.length + values.join('').length, 0);
}

export function fitsOneMatch(vacancies: readonly number[]): boolean {
  const seats = vacancies.reduce((sum, count) => sum + count, 0);
  return seats >= 1 && seats <= MAX_PLAYERS;
}

const shown = {
  /** Random for each search. */
  id: u32,
  waitedMs: varint(),
  rating,
  coordinate: Coordinate,
  attributes: where(list(Attribute, MAX_ATTRIBUTES), (all) => lengthOf(all) <= MAX_ATTRIBUTES_LENGTH),
  traits: record(f64),
  /** Sorted. Empty for one who is alone. */
  party: list(peerId, MAX_PLAYERS),
  /** Makes this a call for players by a running match or room. */
  opening: optional(
    struct({ code: text(MAX_CODE_LENGTH), vacancies: where(list(varint(MAX_PLAYERS), MAX_PLAYERS), fitsOneMatch) }),
  ),
};

/** What other seekers are shown of a ticket. The desk has added the ids, from the holder's certificate. */
export const Card = struct({ peer: peerId, player: key, ...shown });
export type Card = ValueOf<typeof Card>;

/** What a seeker has learnt of another. */
const Finding = struct({ peer: peerId, rttMs: optional(roundTrip), score: rating, isBarred: bool });
export type Finding = ValueOf<typeof Finding>;

export const Ticket = struct({
  ...shown,
  /** Grows whenever the seeker has finished probing, or is free again after a proposal. */
  round: varint(),
  avoid: list(text(64), MAX_AVOIDED),
  findings: list(Finding, MAX_FINDINGS),
});
export type Ticket = ValueOf<typeof Ticket>;

export const Proposal = where(
  struct({
    queue: queueName,
    nonce: u32,
    cards: list(Card, MAX_PLAYERS + 1),
    /** For each card. */
    teams: list(varint(MAX_PLAYERS - 1), MAX_PLAYERS + 1),
    host: varint(MAX_PLAYERS),
  }),
  ({ cards, teams, host }) =>
    teams.length === cards.length &&
    host < cards.length &&
    new Set(cards.map(({ peer }) => peer)).size === cards.length,
);
export type Proposal = ValueOf<typeof Proposal>;

const ticket = { queue: queueName, id: u32 };

export const FromDesk = union({
  queued: { ...ticket, others: varint() },
  probe: { ...ticket, cards: list(Card, MAX_PROBES) },
  propose: { ...ticket, proposal: Proposal },
  differs: { ...ticket, rules: Rules },
  /** The desk is full or has closed. The seeker tries another, or later. */
  busy: ticket,
  /** The hub's operator has not listed this queue. */
  unlisted: ticket,
  /** The seeker's rating on the queue's ladder, by which it must judge proposals. */
  rated: { ...ticket, rating },
});
export type FromDesk = ValueOf<typeof FromDesk>;

export const ToHubQueues = union({ submit: { rules: Rules, ticket: Ticket }, cancel: ticket, locate: {} });
export type ToHubQueues = ValueOf<typeof ToHubQueues>;

export const FromHubQueues = union({
  desk: { news: FromDesk },
  located: { location: optional(struct({ latitude: within(-90, 90), longitude: within(-180, 180) })) },
});
export type FromHubQueues = ValueOf<typeof FromHubQueues>;
