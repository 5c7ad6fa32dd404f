// How a route of the hub is declared. The server's checks, the OpenAPI description and the client's types all follow.
import type { z } from 'zod';

/**
 * Who may call. A 'player' is any certified peer, and a 'member' one who has signed up. A 'monitor' has the admin's
 * token, or is on the hub's own machine.
 */
export type Role = 'anyone' | 'player' | 'member' | 'monitor' | 'admin';
export type Output = z.ZodType | 'csv' | 'bytes';

export interface Operation<R extends Role = Role, I extends z.ZodType = z.ZodType, O extends Output = Output> {
  readonly role: R;
  readonly summary: string;
  readonly input: I;
  readonly output: O;
  readonly maxBytes: number;
}

export type InputOf<Op extends Operation> = z.input<Op['input']>;
export type CheckedInputOf<Op extends Operation> = z.output<Op['input']>;
export type OutputOf<Op extends Operation> = Op['output'] extends z.ZodType
  ? z.output<Op['output']>
  : Op['output'] extends 'csv'
    ? string
    : Uint8Array;

const USUAL_MAX_BYTES = 16 * 1024;

export function operation<R extends Role, I extends z.ZodType, O extends Output>(
  role: R,
  summary: string,
  input: I,
  output: O,
  maxBytes = USUAL_MAX_BYTES,
): Operation<R, I, O> {
  return { role, summary, input, output, maxBytes };
}
