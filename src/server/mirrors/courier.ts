// Carries a whole world from one mirror to another, beside their match so that play does not wait for it.
import { PlaymeshError } from '../../base/errors.js';
import type { Game } from '../../game/types.js';
import type { PeerCore } from '../../peer/peer.js';
import type { Genesis } from '../../room/host/simulation.js';
import { MAX_SEATS, PRIORITY, seat } from '../../room/protocol.js';
import { copyOf } from '../../wire/bytes.js';
import { bytes, decode, encode, list, struct, type ValueOf, varint } from '../../wire/codec.js';
import { type PeerId, peerId } from '../../wire/hub-protocol.js';
import { readSave, restore, writeSave } from '../save-format.js';
import { inRoom } from '../venue.js';
import { World } from './world.js';

const Parcel = struct({
  askedAt: varint(),
  servers: list(struct({ seat, peer: peerId }), MAX_SEATS),
  save: bytes(Number.MAX_SAFE_INTEGER),
});

export class Courier {
  readonly close: () => void;
  readonly #peer: PeerCore;
  readonly #code: string;
  readonly #lane: string;
  /** It may come before this mirror has computed the tick at which it asked. */
  #arrived: ValueOf<typeof Parcel> | undefined;

  /** Only mirrors know the `secret`, and only they pass `isMirror`. */
  constructor(peer: PeerCore, code: string, secret: string, isMirror: (peer: PeerId) => boolean) {
    this.#peer = peer;
    this.#code = code;
    this.#lane = `world ${secret}`;
    this.close = peer.connections.listen(this.#lane, (from, data) => {
      const parcel = isMirror(from) ? decode(Parcel, copyOf(data)) : undefined;
      if (parcel) this.#arrived = parcel;
      else peer.drops.count('unexpected');
      return true;
    });
  }

  /** What does not arrive is asked for again. */
  send(to: PeerId, askedAt: number, world: World): void {
    const servers = [...world.servers].map(([seat, peer]) => ({ seat, peer }));
    try {
      const parcel = encode(Parcel, { askedAt, servers, save: writeSave(this.#code, world.simulation) });
      const lane = this.#peer.connections.find(to)?.link.addLane(this.#lane, 'ordered', PRIORITY.bulk);
      lane?.push(parcel);
      lane?.close();
    } catch (error) {
      // A world that is too large to send still plays on where it is.
      if (!(error instanceof PlaymeshError)) throw error;
      this.#peer.report(inRoom(this.#code, error));
    }
  }

  /** The world that was asked for at that tick, if it has come. Throws if it does not fit this game. */
  take(askedAt: number, game: Game, fresh: Genesis): World | undefined {
    const parcel = this.#arrived;
    if (parcel?.askedAt !== askedAt) return undefined;
    this.#arrived = undefined;
    const simulation = restore(readSave(parcel.save, this.#code, game), game, fresh);
    return new World(simulation, new Map(parcel.servers.map(({ seat, peer }) => [seat, peer])));
  }
}
