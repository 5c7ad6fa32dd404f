// Reading a request's body: its size, its depth and its shape, with an error that names the field.
import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { Refusal } from '../refusal.js';

/** Far more than any game's data has, and far less than overflows a stack. */
const MAX_DEPTH = 32;

export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new Refusal('too-large', `The body must be at most ${maxBytes} bytes.`, 'body'));
    const broken = (): void => {
      if (!request.readableEnded) reject(new Refusal('bad-request', 'The body was cut short.', 'body'));
    };
    if (Number(request.headers['content-length']) > maxBytes) return refuse();
    if (request.destroyed) return broken();
    const parts: Buffer[] = [];
    let bytes = 0;
    request.on('data', (part: Buffer) => ((bytes += part.length) > maxBytes ? refuse() : parts.push(part)));
    request.on('end', () => resolve(Buffer.concat(parts)));
    request.on('error', broken).on('close', broken);
  });
}

/** An empty body reads as `{}`. */
export function parseBody<Schema extends z.ZodType>(schema: Schema, body: Buffer): z.output<Schema> {
  const value = jsonIn(body);
  for (const [field, part] of Object.entries(isNested(value) ? value : {})) {
    if (isDeeperThan(MAX_DEPTH, part)) throw refusalOf([field], `must be nested at most ${MAX_DEPTH} deep`);
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // A misspelt field is also a missing one, and the spelling says more.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
  if (issue.code === 'unrecognized_keys') throw refusalOf([...issue.path, issue.keys[0]!], 'is no field of this route');
  throw refusalOf(issue.path, issue.message);
}

function jsonIn(body: Buffer): unknown {
  try {
    return body.length === 0 ? {} : JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch {
    throw refusalOf([], 'must be JSON in UTF-8');
  }
}

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

function isDeeperThan(depth: number, value: unknown): boolean {
  return isNested(value) && (depth === 0 || Object.values(value).some((part) => isDeeperThan(depth - 1, part)));
}

function refusalOf(path: readonly PropertyKey[], problem: string): Refusal {
  const field = path.map(String).join('.').slice(0, 100) || 'body';
  return new Refusal('bad-request', `${field}: ${problem}.`, field);
}
