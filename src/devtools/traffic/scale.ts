// A scale tells how many bytes each of the game's fields takes in a message.
import { type Codec, decode } from '../../wire/codec.js';

/** Bits count as eighths. Whatever is left of the message is framing. */
export type Weights = (readonly [field: string, bytes: number])[];

/** Gives undefined for a message that makes no sense. A text stands for a lane that carries only that. */
export type Scale = ((message: Uint8Array) => Weights | undefined) | string;

export function scaleOf<Value extends object>(codec: Codec<Value>, weigh: (value: Value) => Weights): Scale {
  return (message) => {
    const value = decode(codec, message);
    return value && weigh(value);
  };
}

const utf8 = new TextEncoder();

/** A command, an effect or an event weighs its name and its data. */
export function weighNamed(kind: string, { name, data }: { name: string; data: Uint8Array }): Weights[number] {
  return [`${kind} ${name}`, utf8.encode(name).length + data.length];
}
