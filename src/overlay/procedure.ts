// A question that one peer can put to another, declared once for both.
import { type Codec, struct } from '../wire/codec.js';

export interface Procedure<Request, Reply> {
  /** Goes on the wire. The overlay has those below `FIRST_FREE_CODE`. */
  readonly code: number;
  readonly request: Codec<Request>;
  readonly reply: Codec<Reply>;
}

export const FIRST_FREE_CODE = 16;

/** Undefined declines to answer. */
export type Answer<Reply> = Reply | undefined | Promise<Reply | undefined>;

export const nothing = struct({});

export function procedure<Request, Reply>(
  code: number,
  request: Codec<Request>,
  reply: Codec<Reply>,
): Procedure<Request, Reply> {
  return { code, request, reply };
}
