// Who gets which id. A player who proves their key keeps the id that they had; new ones are random, and rationed.
import type { HubEnv } from '../base/env.js';
import { fromHex, toHex } from '../base/hex.js';
import { Rations } from '../base/rations.js';
import { TokenBucket } from '../base/token-bucket.js';
import { PEER_ID_BYTES, provedBytes } from '../wire/certificate.js';
import type { Dismissal, Message, ToHub } from '../wire/hub-protocol.js';
import type { Authority, Holder } from './authority.js';
import type { HubLimits } from './limits.js';
import type { Session } from './session.js';

const HOUR_SECONDS = 3600;
const MAX_ADDRESSES = 65_536;

export class Registrar {
  readonly #env: HubEnv;
  readonly #authority: Authority;
  readonly #ration: TokenBucket;
  readonly #rationsByAddress: Rations;

  constructor(env: HubEnv, authority: Authority, limits: HubLimits) {
    this.#env = env;
    this.#authority = authority;
    const { newIdsPerHour: inAll, newIdsPerHourPerAddress: perAddress } = limits;
    this.#ration = new TokenBucket(inAll / HOUR_SECONDS, inAll);
    this.#rationsByAddress = new Rations(perAddress / HOUR_SECONDS, perAddress, MAX_ADDRESSES);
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
    return (address === undefined || this.#rationsByAddress.take(address, nowMs)) && this.#ration.take(1, nowMs);
  }
}
