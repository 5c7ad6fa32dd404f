// The fields that many routes share.
import { z } from 'zod';

/** No database takes NUL, and half a surrogate pair cannot be stored as UTF-8. */
const UNSTORABLE = /[\0\p{Surrogate}]/u;
const CONTROL = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/u;

export const text = (maxLength: number): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .refine((value) => !UNSTORABLE.test(value), 'must be well-formed text without NUL');

/** One line, with something to see in it. */
export const line = (maxLength: number): z.ZodString =>
  text(maxLength)
    .trim()
    .refine((value) => !CONTROL.test(value), 'must be one line, without control characters')
    .refine((value) => /[^\s\p{Default_Ignorable_Code_Point}]/u.test(value), 'must not be blank');

export const hex = (bytes: number): z.ZodString => z.string().regex(new RegExp(`^[0-9a-f]{${2 * bytes}}$`));
export const id = hex(12);
export const playerId = hex(32);
export const name = line(32);
export const gameName = text(64).min(1);
export const slug = z.string().regex(/^[a-z0-9][a-z0-9._-]{0,63}$/);
export const timeMs = z.int().min(0);
export const limit = z.int().min(1).max(100).default(50);
/** A request that is repeated with the same one takes effect once. */
export const idempotencyKey = text(128).min(1);
/** Any JSON. Its size and depth are bounded with the request's. */
export const json = z.unknown();

export const nothing = z.strictObject({});
export const byAccount = z.strictObject({ account: id });

export const Person = z.object({ id, name: z.string(), guest: z.boolean() });
export type Person = z.output<typeof Person>;

export const ChatMessage = z.object({ number: z.int(), from: Person, text: z.string(), atMs: timeMs });
export type ChatMessage = z.output<typeof ChatMessage>;
export const utterance = z.strictObject({ text: text(500).trim().min(1) });

export const Invitation = z.object({ id, name: z.string(), from: Person });
export type Invitation = z.output<typeof Invitation>;
