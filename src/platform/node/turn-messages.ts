// As much of TURN's messages (RFC 8656) as it takes to ask for a relay and to give it back.
import { createHash, createHmac } from 'node:crypto';

export const HEADER_BYTES = 20;
export const ALLOCATE = 0x0003;
export const REFRESH = 0x0004;

const MAGIC_COOKIE = 0x2112a442;
const SUCCESS = 0x0100;
const FAILURE = 0x0110;
const USERNAME = 0x0006;
const MESSAGE_INTEGRITY = 0x0008;
const INTEGRITY_BYTES = 24;
const ERROR_CODE = 0x0009;
const LIFETIME = 0x000d;
const REALM = 0x0014;
const NONCE = 0x0015;
const REQUESTED_TRANSPORT = 0x0019;
const UDP = 17;

export interface TurnAnswer {
  readonly transaction: Buffer;
  /** 0 for success. */
  readonly errorCode: number;
  readonly realm: Buffer | undefined;
  readonly nonce: Buffer | undefined;
}

export interface Login {
  readonly username: string;
  readonly credential: string;
  readonly realm: Buffer;
  readonly nonce: Buffer;
}

/** A REFRESH asks for a lifetime of 0, which ends the relay. */
export function writeTurnRequest(method: number, transaction: Buffer, login?: Login): Buffer {
  const parts = [
    method === ALLOCATE
      ? attribute(REQUESTED_TRANSPORT, Buffer.of(UDP, 0, 0, 0))
      : attribute(LIFETIME, Buffer.alloc(4)),
  ];
  if (login) {
    const { username, realm, nonce } = login;
    parts.push(attribute(USERNAME, Buffer.from(username)), attribute(REALM, realm), attribute(NONCE, nonce));
  }
  const message = Buffer.concat([Buffer.alloc(HEADER_BYTES - transaction.length), transaction, ...parts]);
  message.writeUInt16BE(method);
  message.writeUInt16BE(message.length - HEADER_BYTES + (login ? INTEGRITY_BYTES : 0), 2);
  message.writeUInt32BE(MAGIC_COOKIE, 4);
  if (!login) return message;
  const key = createHash('md5')
    .update(`${login.username}:`)
    .update(login.realm)
    .update(`:${login.credential}`)
    .digest();
  return Buffer.concat([message, attribute(MESSAGE_INTEGRITY, createHmac('sha1', key).update(message).digest())]);
}

/** Undefined for anything but an answer. */
export function readTurnAnswer(bytes: Buffer): TurnAnswer | undefined {
  if (bytes.length < HEADER_BYTES || bytes.readUInt32BE(4) !== MAGIC_COOKIE) return undefined;
  const attributes = new Map<number, Buffer>();
  for (let offset = HEADER_BYTES; offset + 4 <= bytes.length;) {
    const end = offset + 4 + bytes.readUInt16BE(offset + 2);
    // No realm or nonce is longer, and they are sent back.
    if (end > bytes.length || end - offset > 1024) return undefined;
    attributes.set(bytes.readUInt16BE(offset), bytes.subarray(offset + 4, end));
    offset = 4 * Math.ceil(end / 4);
  }
  const kind = bytes.readUInt16BE(0) & FAILURE;
  const [, , hundreds = 0, units = 0] = attributes.get(ERROR_CODE) ?? [];
  const errorCode = 100 * (hundreds & 7) + units;
  if (kind !== (errorCode === 0 ? SUCCESS : FAILURE)) return undefined;
  const transaction = bytes.subarray(8, HEADER_BYTES);
  return { transaction, errorCode, realm: attributes.get(REALM), nonce: attributes.get(NONCE) };
}

function attribute(type: number, value: Buffer): Buffer {
  const bytes = Buffer.alloc(4 + 4 * Math.ceil(value.length / 4));
  bytes.writeUInt16BE(type);
  bytes.writeUInt16BE(value.length, 2);
  value.copy(bytes, 4);
  return bytes;
}
