// Who gets which id. A player who proves their key keeps the id that they had; new ones are random, rationed,
// and under a flood paid for with work.
import type { HubEnv } from '../base/env.js';
import { fromHex, toHex } from '../base/hex.js';
import { Rations } from '../base/rations.js';
import { TokenBucket } from '../base/token-bucket.js';
import { checkerOf } from '../identity/work.js';
import { PEER_ID_BYTES, provedBytes } from '../wire/certificate.js';
import type { Dismissal, Message, ToHub } from '../wire/hub-protocol.js';
import type { Authority, Holder } from './authority.js';
import type { HubLimits } from './limits.js';
import type { Session } from './session.js';

const HOUR_SECONDS = 3600;
const MAX_ADDRESSES = 65_536;
/** From a twentieth of a second to about a second on a laptop. */
const WORK_BITS = { least: 14, most: 18 };

export class Registrar {
  readonly #env: HubEnv;
  readonly #authority: Authority;
  readonly #ration: TokenBucket;
  readonly #rationsByAddress: Rations;
  readonly #freeOfWork: TokenBucket;
  #working = 0;

  constructor(env: HubEnv, authority: Authority, limits: HubLimits) {
    this.#env = env;
    this.#authority = authority;
    const { newIdsPerHour: inAll, newIdsPerHourPerAddress: perAddress } = limits;
    this.#ration = new TokenBucket(inAll / HOUR_SECONDS, inAll);
    this.#rationsByAddress = new Rations(perAddress / HOUR_SECONDS, perAddress, MAX_ADDRESSES);
    this.#freeOfWork = new TokenBucket(limits.newIdsPerSecondWithoutWork, 10 * limits.newIdsPerSecondWithoutWork);
  }

  async admit(session: Session, hello: Message<ToHub, 'hello'>): Promise<Holder | Dismissal> {
    const { player, linkKey, proof, earlier } = hello;
    const proved = provedBytes(session.nonce, linkKey);
    if (!(await this.#env.ed25519.verify(fromHex(player), proved, fromHex(proof)))) return 'unproven';
    const returns = earlier?.player === player && (await this.#authority.issued(earlier));
    const holder = { id: returns ? earlier.id : toHex(this.#env.randomBytes(PEER_ID_BYTES)), player, linkKey };
    if (this.#authority.isRevoked(holder)) return 'revoked';
    if (returns) return holder;
    const { address } = session;
    if (address !== undefined) {
      // An address is charged first, so that one which has had its fill cannot make work for the others.
      if (!this.#rationsByAddress.take(address, this.#env.nowMs())) return 'rationed';
      if (!this.#freeOfWork.take(1, this.#env.nowMs()) && !(await this.#demandWork(session))) return 'unproven';
    }
    return this.#ration.take(1, this.#env.nowMs()) ? holder : 'rationed';
  }

  /** The price doubles with each fourfold of those who are at work. */
  async #demandWork(session: Session): Promise<boolean> {
    if (session.closed) return false;
    const bits = Math.min(WORK_BITS.most, WORK_BITS.least + ((32 - Math.clz32(this.#working++)) >> 1));
    const answer = await new Promise<number | undefined>((resolve) => {
      session.worked = resolve;
      session.send({ type: 'work', bits });
    });
    session.worked = undefined;
    this.#working--;
    return answer !== undefined && checkerOf(session.nonce, bits)(answer);
  }
}
