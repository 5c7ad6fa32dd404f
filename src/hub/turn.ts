// Short-lived credentials for a TURN server that shares a secret with the hub, as coturn's `use-auth-secret` wants them.
import { hmac } from '@noble/hashes/hmac.js';
import { sha1 } from '@noble/hashes/legacy.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import { checkOption } from '../base/check.js';
import { DAY_MS } from '../base/time.js';
import { type Ice, MAX_TURN_URL_LENGTH, MAX_TURN_URLS, type PeerId } from '../wire/hub-protocol.js';

const USUAL_LIFETIME_MS = 3_600_000;
const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

export interface TurnOptions {
  /** Such as "turn:turn.example.com:3478". */
  readonly urls: string | readonly string[];
  /** coturn's `static-auth-secret`. It never leaves the hub. */
  readonly secret: string;
  /** How long a peer's credentials can open a relay. Default an hour. */
  readonly lifetimeMs?: number;
}

export function checkTurnOptions(turn: TurnOptions): void {
  checkOption.object('turn', turn, ['urls', 'secret', 'lifetimeMs']);
  const urls = [turn.urls].flat();
  checkOption.integer('The number of turn.urls', urls.length, 1, MAX_TURN_URLS);
  for (const url of urls) {
    checkOption.text('turn.urls', url, MAX_TURN_URL_LENGTH);
    const isTurnUrl = /^turns?:([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?(\?transport=(udp|tcp))?$/i.test(url);
    checkOption.that(isTurnUrl, 'turn.urls', 'like "turn:turn.example.com:3478"', url);
  }
  // A wrong secret is not shown, since errors end up in logs.
  checkOption.that(typeof turn.secret === 'string' && turn.secret !== '', 'turn.secret', 'a string', undefined);
  checkOption.integer('turn.lifetimeMs', turn.lifetimeMs ?? USUAL_LIFETIME_MS, 1000, DAY_MS);
}

export function turnFor(peer: PeerId, options: TurnOptions, dateMs: number): Ice['turn'] {
  const { urls, secret, lifetimeMs = USUAL_LIFETIME_MS } = options;
  const username = `${Math.ceil((dateMs + lifetimeMs) / 1000)}:${peer}`;
  const credential = toBase64(hmac(sha1, utf8ToBytes(secret), utf8ToBytes(username)));
  return { urls: [urls].flat(), username, credential, lifetimeMs };
}

function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let bit = 0; bit < 8 * bytes.length; bit += 6) {
    const pair = (bytes[bit >> 3]! << 8) | (bytes[(bit >> 3) + 1] ?? 0);
    text += BASE64.charAt((pair >> (10 - (bit & 7))) & 63);
  }
  return text.padEnd(4 * Math.ceil(bytes.length / 3), '=');
}
