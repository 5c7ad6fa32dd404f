// The servers of a world find each other. Each is listed at the hub, calls the others, and proves the key.
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import { Alarm } from '../../base/alarm.js';
import { PlaymeshError, show } from '../../base/errors.js';
import { toHex } from '../../base/hex.js';
import type { PeerCore } from '../../peer/peer.js';
import type { PeerId } from '../../peer/types.js';
import { Listing } from '../../peer/listing.js';
import { PRIORITY } from '../../room/protocol.js';
import { differingTerm, roomError } from '../../room/terms.js';
import { copyOf } from '../../wire/bytes.js';
import { decode, encode } from '../../wire/codec.js';
import type { FromHub, Term } from '../../wire/hub-protocol.js';
import { Hello, regionCode, regionLane } from './protocol.js';

const SEEK_EVERY_MS = 2000;

export interface Plan {
  readonly code: string;
  readonly region: number;
  readonly regions: number;
  readonly key: string;
  readonly terms: readonly Term[];
  /** This server's own idea, which counts if it is region 0. */
  readonly world: NonNullable<Hello['world']>;
}

export interface RendezvousOwner {
  /** `servers` has every region's, this one's too. */
  met(servers: readonly PeerId[], world: Plan['world']): void;
  failed(error: PlaymeshError): void;
}

export class Rendezvous {
  readonly #peer: PeerCore;
  readonly #plan: Plan;
  readonly #owner: RendezvousOwner;
  readonly #run: string;
  readonly #known = new Map<number, { peer: PeerId; hello: Hello }>();
  readonly #requests = new Set<number>();
  readonly #listing: Listing;
  readonly #alarm: Alarm;
  readonly #cleanUps: (() => void)[];
  #hasMet = false;
  #hasComplained = false;

  constructor(peer: PeerCore, plan: Plan, owner: RendezvousOwner) {
    const code = regionCode(plan.code, plan.region);
    this.#peer = peer;
    this.#plan = plan;
    this.#owner = owner;
    this.#run = toHex(peer.env.randomBytes(8));
    this.#listing = new Listing(peer, { code, room: this.#run, heir: undefined, sharedKey: undefined, rank: 1 });
    this.#listing.onAnswer = (granted) => {
      if (granted) this.#checkComplete();
      else if (!this.#hasMet)
        owner.failed(
          new PlaymeshError(
            'code-taken',
            `Region ${plan.region} of ${show(plan.code)} has a server already. Give this one another number.`,
          ),
        );
    };
    this.#alarm = new Alarm(peer.env, () => this.#seek());
    this.#alarm.by(peer.env.nowMs());
    this.#cleanUps = [
      peer.hub.watch({ message: (message) => this.#fromHub(message) }),
      peer.connections.listen(regionLane('hello', plan.code), (from, data) => this.#greeted(from, data)),
    ];
  }

  close(): void {
    this.#alarm.stop();
    this.#listing.close(false);
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  #seek(): void {
    const { hub, env } = this.#peer;
    this.#requests.clear();
    for (let region = 0; region < this.#plan.regions; region++) {
      if (this.#known.has(region) || region === this.#plan.region) continue;
      const request = hub.newRequest();
      this.#requests.add(request);
      hub.send({
        type: 'seek',
        request,
        code: regionCode(this.#plan.code, region),
        game: '',
        room: undefined,
        earlier: undefined,
        full: [],
      });
    }
    if (this.#requests.size > 0) this.#alarm.by(env.nowMs() + SEEK_EVERY_MS);
  }

  #fromHub(message: FromHub): void {
    if (message.type !== 'found' || !this.#requests.delete(message.request)) return;
    for (const host of message.hosts) this.#greet(host, 'call');
  }

  #greet(to: PeerId, kind: Hello['kind']): void {
    const world = kind === 'answer' && this.#plan.region === 0 ? this.#plan.world : undefined;
    const { region, terms, code } = this.#plan;
    const lane = this.#peer.connections
      .findOrCreate(to)
      ?.link.addLane(regionLane('hello', code), 'ordered', PRIORITY.news);
    lane?.push(
      encode(Hello, { region, terms, run: this.#run, proof: this.#proofOf(this.#peer.id, to, region), kind, world }),
    );
    lane?.close();
  }

  /** Links prove who is at each end, so a proof that names both is of no use to anyone else. */
  #proofOf(from: PeerId, to: PeerId, region: number): string {
    return toHex(
      hmac(
        sha256,
        utf8ToBytes(this.#plan.key),
        utf8ToBytes(`playmesh region 1 ${from} ${to} ${region} ${this.#plan.code}`),
      ),
    );
  }

  #greeted(from: PeerId, data: Uint8Array): boolean {
    const { region, regions, terms, code } = this.#plan;
    const hello = decode(Hello, copyOf(data));
    // Digests are compared, so that the time taken tells nothing of the proof.
    const digest = (proof: string): string => sha256(utf8ToBytes(proof)).join();
    if (
      !hello ||
      hello.region === region ||
      digest(hello.proof) !== digest(this.#proofOf(from, this.#peer.id, hello.region))
    ) {
      this.#complain();
      return true;
    }
    const term = differingTerm(hello.terms, terms);
    const known = this.#known.get(hello.region);
    if (known && known.hello.run !== hello.run && this.#hasMet) {
      if (hello.kind === 'call') this.#greet(from, 'late');
      return true;
    }
    if (hello.kind === 'late') {
      const what = `The world ${show(code)} is under way, and region ${region} cannot start anew without its rows.`;
      this.#owner.failed(new PlaymeshError('region-restarted', `${what} Restart all regions.`));
      return true;
    }
    if (hello.kind === 'call') this.#greet(from, 'answer');
    if (term && hello.region < region) this.#owner.failed(roomError('differs', code, term));
    if (term || hello.region >= regions) return true;
    // Region 0 tells the world only in an answer, and so only to one who has proved the key.
    if (hello.region === 0 && !hello.world) return true;
    this.#known.set(hello.region, { peer: from, hello });
    this.#checkComplete();
    return true;
  }

  #complain(): void {
    const what = `A peer claimed to be a region of ${show(this.#plan.code)} without its key.`;
    this.#peer.drops.count('unexpected');
    if (!this.#hasComplained)
      this.#peer.report(new PlaymeshError('wrong-server-key', `${what} If it is yours, give all the same key.`));
    this.#hasComplained = true;
  }

  #checkComplete(): void {
    const { region, regions } = this.#plan;
    const world = region === 0 ? this.#plan.world : this.#known.get(0)?.hello.world;
    if (this.#hasMet || !world || !this.#listing.isGranted || this.#known.size < regions - 1) return;
    this.#hasMet = true;
    this.#owner.met(
      Array.from({ length: regions }, (_, each) => this.#known.get(each)?.peer ?? this.#peer.id),
      world,
    );
  }
}
