// Who gets which id. A player who proves their key keeps the id that they had; new ones are random, and rationed.
import type { HubEnv } from '../base/env.js';
import { fromHex, toHex } from '../base/hex.js';
import { TokenBucket } from '../base/token-bucket.js';
import { PEER_ID_BYTES, provedBytes } from '../wire/certificate.js';
import type { Dismissal, Message, ToHub } from '../wire/hub-protocol.js';
import type { Authority, Holder } from './authority.js';
import type { HubLimits } from './limits.js';
import type { Session } from './session.js';

const HOUR_SECONDS = 3600;
/** The address that has asked least recently is forgotten, and so starts with a full ration. */
const MAX_ADDRESSES = 65_536;

export class Registrar {
  readonly #env: HubEnv;
  readonly #authority: Authority;
  readonly #idsPerAddress: number;
  readonly #ration: TokenBucket;
  readonly #rations = new Map<string, TokenBucket>();

  constructor(env: HubEnv, authority: Authority, limits: HubLimits) {
    this.#env = env;
    this.#authority = authority;
    this.#idsPerAddress = limits.newIdsPerHourPerAddress;
    this.#ration = hourly(limits.newIdsPerHour);
  }

  async admit(session: Session, hello: Message<ToHub, 'hello'>): Promise<Holder | Dismissal> {
    const { player, linkKey, proof, earlier } = hello;
    const proved = provedBytes(session.nonce, linkKey);
    if (!(await this.#env.ed25519.verify(fromHex(player), proved, fromHex(proof)))) return 'unproven';
    const returns = earlier?.player === player && (await this.#authority.issued(earlier));
    const holder = { id: returns ? earlier.id : toHex(this.#env.randomBytes(PEER_ID_BYTES)), player, linkKey };
    if (this.#authority.isRevoked(holder)) return 'revoked';
    return returns || this.#takeRation(session.address) ? holder : 'rationed';
  }

  #takeRation(address: string | undefined): boolean {
    const nowMs = this.#env.nowMs();
    if (address !== undefined) {
      const ration = this.#rations.get(address) ?? hourly(this.#idsPerAddress);
      this.#rations.delete(address);
      this.#rations.set(address, ration);
      if (this.#rations.size > MAX_ADDRESSES) this.#rations.delete(this.#rations.keys().next().value!);
      if (!ration.take(1, nowMs)) return false;
    }
    return this.#ration.take(1, nowMs);
  }
}

function hourly(count: number): TokenBucket {
  return new TokenBucket(count / HOUR_SECONDS, count);
}
