// Who is calling. A peer gets a session token over its socket, where it has proved its key; the operator has a fixed one.
import { sign, verify } from 'hono/jwt';
import { isSameKey } from '../../hub/servers.js';

export const SESSION_LIFETIME_MS = 3_600_000;

export interface Session {
  readonly player: string;
  readonly peer: string;
}

export class Tokens {
  readonly adminToken: string;
  readonly #key: Promise<CryptoKey>;

  constructor(sessionKey: string, adminToken: string) {
    this.adminToken = adminToken;
    this.#key = crypto.subtle.importKey('raw', Buffer.from(sessionKey), { name: 'HMAC', hash: 'SHA-256' }, false, [
      'sign',
      'verify',
    ]);
  }

  /** It names no account, so signing a device out takes effect at once. */
  async issue({ player, peer }: Session): Promise<string> {
    return sign({ player, peer, exp: Math.floor((Date.now() + SESSION_LIFETIME_MS) / 1000) }, await this.#key, 'HS256');
  }

  async sessionOf(token: string): Promise<Session | undefined> {
    return (await verify(token, await this.#key, 'HS256').catch(() => undefined)) as Session | undefined;
  }

  isAdmin(token: string): boolean {
    return isSameKey(token, this.adminToken);
  }
}
