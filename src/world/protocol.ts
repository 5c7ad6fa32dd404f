// What the peers of a world tell each other. docs/wire.md describes it.
import type { Input, InputSchema } from '../game/input.js';
import type { Point } from '../game/types.js';
import { MAX_TERMS } from '../motion/terms.js';
import type { Course } from '../motion/types.js';
import type { Circle } from '../space/geometry.js';
import { bool, bytes, type Codec, f32, f64, list, oneOf, optional, struct, text, u16, u32 } from '../wire/codec.js';
import { union, type ValueOf, varint, where } from '../wire/codec.js';
import { type Message, peerId } from '../wire/hub-protocol.js';
import { type Rules, TERMS } from './realm.js';

/**
 * So many peers may stand between a player and one who follows it. Ties join those who move alike, so it takes several to
 * reach one who runs the other way. A loop of feeds ends when it has counted to this.
 */
export const MAX_HOPS = 5;
export const MAX_CORNERS = 32;
export const MAX_DIGEST = 1024;
export const MAX_OFFERS_PER_ASK = 32;
const MAX_REPORT_AGE_MS = 60_000;
export const MAX_SEEK_HOPS = 255;
export const MAX_EVENT_BYTES = 16 * 1024;
export const MAX_EVENT_NAME_LENGTH = 64;
export const MAX_TARGETS = 128;
export const MAX_MESSAGES_PER_FRAME = 64;
/** The name of the engine's own events, which no game's can have. */
export const NOTICE = '';

/** The area that a leader serves. */
export interface Post extends Circle {
  readonly isFull: boolean;
}

/** What seldom changes of a player. */
export interface Stance {
  /** One for each sense. */
  readonly nimbi: readonly number[];
  readonly auras: readonly number[];
  /** Counts teleports, modulo 128. */
  readonly leaps: number;
  readonly canLead: boolean;
  readonly post: Post | undefined;
}

/** All that is known of a player. It is immutable, and a part that has not changed is the same object as before. */
export interface Report {
  readonly course: Course;
  readonly avatar: Input;
  readonly stance: Stance;
}

const range = where(f32, (value) => value >= 0);
const point = { x: f32, y: f32 };
/** Names one feed of one tie. 0 is the sender itself. */
const handle = varint();
const hops = varint(MAX_HOPS);

function avatarCodec(schema: InputSchema): Codec<Input> {
  const codecs = schema.types.map(({ maxCode, bits }) =>
    maxCode === undefined ? (bits === 32 ? f32 : f64) : varint(maxCode),
  );
  return {
    write: (writer, { codes }) => codecs.forEach((codec, field) => codec.write(writer, codes[field]!)),
    read: (reader) =>
      schema.fromCodes(
        codecs.map((codec) => codec.read(reader)),
        0,
      ),
  };
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- The types follow from it.
export function frameCodec({ width, height, senses, avatar }: Pick<Rules, 'width' | 'height' | 'senses' | 'avatar'>) {
  const within = (size: number): Codec<number> => where(range, (value) => value <= Math.fround(size));
  const place = { x: within(width), y: within(height) };
  const ranges = where(list(range, senses.length), ({ length }) => length === senses.length);
  const stance: Codec<Stance> = struct({
    nimbi: where(ranges, (nimbi) => nimbi.some((nimbus) => nimbus > 0)),
    auras: ranges,
    leaps: varint(127),
    canLead: bool,
    post: optional(struct({ ...point, radius: range, isFull: bool })),
  });
  /** A report, less the parts that the last one of its feed had too. */
  const news = struct({
    ageMs: varint(MAX_REPORT_AGE_MS),
    ...place,
    terms: list(f32, MAX_TERMS),
    avatar: optional(avatarCodec(avatar)),
    stance: optional(stance),
  });
  const message = union({
    hello: { terms: list(u32, TERMS.length) },
    /** The last message of a tie. */
    bye: { reason: oneOf('parting', 'leaving') },
    report: { handle, news },
    /** Begins a feed, which lasts until one end says `end` or `mute`. */
    offer: { handle, peer: peerId, hops, news },
    rerouted: { handle, hops },
    end: { handle, hasLeft: bool },
    mute: { handle },
    /** Asks for offers of whoever is in this outlook and is not in the digest, or would come by fewer hops. */
    ask: {
      reach: range,
      margin: range,
      watch: range,
      corners: list(struct(point), MAX_CORNERS),
      salt: u16,
      digest: list(u16, MAX_DIGEST),
      room: varint(MAX_OFFERS_PER_ASK),
      wantsAnswer: bool,
    },
    answered: {},
    need: { isNeeded: bool },
    /** The sender has come from nowhere, so those near it should hear of it now. */
    arrived: {},
    /** Passed on towards a place, where the nearest peer dials the seeker. */
    seek: { peer: peerId, ...place, hopsLeft: varint(MAX_SEEK_HOPS) },
    subscribe: { as: oneOf('none', 'member', 'leader') },
    /** From a leader: it has no room for the receiver, or the receiver is to take over its post. */
    dismiss: {},
    appoint: {},
  });
  return struct({ run: varint(127), clockMs: varint(), messages: list(message, MAX_MESSAGES_PER_FRAME) });
}

export type Frame = ValueOf<ReturnType<typeof frameCodec>>;
export type TieMessage = Frame['messages'][number];
export type Said<Type extends TieMessage['type']> = Message<TieMessage, Type>;
export type News = Said<'report'>['news'];

const event = { name: text(MAX_EVENT_NAME_LENGTH), data: bytes(MAX_EVENT_BYTES) };

/** Events have lanes of their own, so that they neither wait for reports nor need a tie. */
export const Letter = union({
  single: event,
  circle: {
    origin: peerId,
    serial: u32,
    ...point,
    radius: range,
    /** Whether each peer in the circle hands it to its enclosing neighbours, and one outside passes it inwards. */
    spreads: bool,
    /** Those for whom the receiver is the way, beside itself. */
    targets: list(peerId, MAX_TARGETS),
    hopsLeft: varint(MAX_SEEK_HOPS),
    ...event,
  },
});
export type Letter = ValueOf<typeof Letter>;

export function newsOf({ course, avatar, stance }: Report, earlier: Report | undefined, nowMs: number): News {
  return {
    ageMs: Math.round(Math.max(0, Math.min(MAX_REPORT_AGE_MS, nowMs - course.atMs))),
    x: course.x,
    y: course.y,
    terms: course.terms,
    avatar: avatar === earlier?.avatar ? undefined : avatar,
    stance: stance === earlier?.stance ? undefined : stance,
  };
}

/** Undefined if a part is missing that `earlier` does not have either. `sentAtMs` is on this peer's clock. */
export function reportOf(news: News, earlier: Report | undefined, sentAtMs: number): Report | undefined {
  const { ageMs, x, y, terms, avatar = earlier?.avatar, stance = earlier?.stance } = news;
  return avatar && stance && { course: { atMs: sentAtMs - ageMs, x, y, terms }, avatar, stance };
}

/** As the wire would round it. */
export function rounded({ x, y }: Readonly<Point>): Point {
  return { x: Math.fround(x), y: Math.fround(y) };
}
