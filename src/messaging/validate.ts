// Turning a stranger's bytes into data of the type that the game expects.
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import type { PeerCore } from '../peer/peer.js';
import { decodeValue } from '../wire/value.js';

/** The part of https://standardschema.dev that is needed here. */
interface StandardSchema<Data> {
  readonly '~standard': {
    validate(value: unknown): Verdict | Promise<unknown>;
    readonly types?: { readonly output: Data } | undefined;
  };
}

interface Verdict {
  readonly value?: unknown;
  readonly issues?: unknown;
}

/** A type guard, or a synchronous schema from a library such as Zod, Valibot or ArkType. */
export type Validator<Data> = ((value: unknown) => value is Data) | StandardSchema<Data>;

/** Undefined, and counted as malformed, unless the bytes are plain data that the validator accepts. */
export type Parser<Data> = (bytes: Uint8Array) => { value: Data } | undefined;

export function parserOf<Data>(core: PeerCore, option: string, validator: Validator<Data> | undefined): Parser<Data> {
  const schema = (validator as Partial<StandardSchema<Data>> | null | undefined)?.['~standard'];
  const isUsable = validator === undefined || schema !== undefined || typeof validator === 'function';
  checkOption.that(isUsable, option, 'a function or a Standard Schema', validator);

  function judge(value: unknown): Verdict | Promise<unknown> {
    if (schema) return schema.validate(value);
    const verdict: unknown = typeof validator === 'function' ? validator(value) : true;
    return verdict instanceof Promise ? verdict : { value, issues: !verdict };
  }

  return (bytes) => {
    const decoded = decodeValue(bytes);
    try {
      const verdict = decoded && judge(decoded.value);
      if (verdict instanceof Promise) {
        verdict.catch(() => undefined);
        core.report(new PlaymeshError('bad-option', `${option} gave a promise. Make it synchronous.`));
      } else if (verdict && !verdict.issues) return { value: verdict.value as Data };
    } catch {
      // A guard that trips over `null` has said no.
    }
    core.drops.count('malformed');
    return undefined;
  };
}
