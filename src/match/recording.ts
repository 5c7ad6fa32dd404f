// The recording of a match between peers: it signs this peer's inputs, and trades seals with the others.
import type { Cancel } from '../base/env.js';
import { wrapThrown } from '../base/errors.js';
import type { Outbox } from '../link/outbox.js';
import type { Connection } from '../peer/connection.js';
import type { PeerCore } from '../peer/peer.js';
import { LOG_TICKS } from '../sync/limits.js';
import { Seal } from '../sync/replay/chain.js';
import { Endorsement } from '../sync/replay/parts.js';
import { Recorder } from '../sync/replay/recorder.js';
import { Signer } from '../sync/replay/signer.js';
import type { Stint } from '../sync/stint.js';
import { decode, encode, union, type ValueOf } from '../wire/codec.js';
import type { PeerId } from '../wire/hub-protocol.js';
import { PRIORITY } from './limits.js';
import type { Venue } from './venue.js';

/** After the end, the others' last seals are awaited this long. A player who crashed just then sends none. */
const LAST_SEALS_PATIENCE_MS = 3000;
/** A peer that lets this much pile up misses seals. A later one covers for them. */
const MAX_PENDING_BYTES = 32 * 1024;

const Signed = union({ seal: { seal: Seal }, endorsement: { endorsement: Endorsement } });
type Signed = ValueOf<typeof Signed>;

/** Spectators get seals the way they get the log: from whoever feeds them. */
export interface Relay {
  feeder(): PeerId | undefined;
  spectators(): readonly PeerId[];
}

export class Recording extends Recorder {
  readonly #peer: PeerCore;
  readonly #laneName: string;
  readonly #lanes = new Map<Connection, Outbox>();
  readonly #cleanUps: Cancel[];
  #relay: Relay;
  #feeder: PeerId | undefined;
  #signer: Signer | undefined;
  /** Keeps this peer's seals in order, however long each takes. */
  #signing = Promise.resolve();
  #sealArrived: (() => void) | undefined;
  #closed = false;

  constructor({ peer, id, stage }: Venue, relay: Relay) {
    super(stage, id, peer.env.ed25519);
    this.#peer = peer;
    this.#relay = relay;
    this.#laneName = `seals ${id}`;
    this.#cleanUps = [
      peer.connections.listen(this.#laneName, (from, data) => this.#receive(from, data)),
      peer.beforeClose(() => this.settled),
    ];
  }

  /** Must be called before the stint's first input is read. */
  sign(own: Stint): void {
    this.#signer = Signer.of(this.#peer.key, this.charter, own);
  }

  override restarted(): void {
    this.#signer = undefined;
    super.restarted();
  }

  override advanced(): void {
    super.advanced();
    this.#feeder = this.#relay.feeder() ?? this.#feeder;
    // Confirmed ticks only: the hash of an input that is still secret would give it away.
    this.#signer?.sealUpTo(this.stage.timeline.confirmedTicks, false, this.#publish);
    this.#signer?.see(this.stage.log, this.stage.timeline.confirmedTicks);
  }

  /** Signs the rest. Must be called after this peer's last input, and while it still feeds its spectators. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    const { confirmedTicks, ended } = this.stage.timeline;
    const spectators = this.#relay.spectators();
    this.#relay = { feeder: () => undefined, spectators: () => spectators };
    this.#signer?.sealUpTo(confirmedTicks, true, this.#publish);
    // The others play on with the inputs that were read ahead.
    if (!ended) this.#signer?.sealUpTo(Infinity, true, this.#publish);
    else if (this.#signer)
      this.#send(this.#signer.endorse(this.stage.log, confirmedTicks).then(endorsing), confirmedTicks);
    this.#signer = undefined;
    this.settled = this.#signing
      .then(() => (ended ? this.#awaitLastSeals(confirmedTicks) : undefined))
      .then(() => {
        for (const lane of this.#lanes.values()) lane.close();
        for (const cleanUp of this.#cleanUps) cleanUp();
      });
  }

  #awaitLastSeals(ticks: number): Promise<void> {
    const awaited = this.stage.log.stints.filter((stint) => stint.covers(ticks - 1) && !stint.leaves);
    return new Promise((resolve) => {
      this.#cleanUps.push(this.#peer.env.after(LAST_SEALS_PATIENCE_MS, resolve));
      this.#sealArrived = () => {
        if (awaited.every(({ id }) => this.hasEndorsement(id))) resolve();
      };
      this.#sealArrived();
    });
  }

  readonly #publish = (signing: Promise<Seal>, to: number): void => {
    this.#send(
      signing.then((seal) => ({ type: 'seal', seal })),
      to,
    );
  };

  /** Goes to those who played up to `ticks`: one who saw the end first has already gone, and still waits for this. */
  #send(signing: Promise<Signed>, ticks: number): void {
    this.#signing = Promise.all([signing, this.#signing])
      .then(([signed]) => {
        this.#keep(signed);
        const players = this.stage.log.stints.filter(({ endTick }) => endTick >= ticks).map(({ peer }) => peer);
        this.#pass(signed, [...players, ...this.#relay.spectators()]);
      })
      .catch((cause: unknown) => this.#peer.report(wrapThrown('no-crypto', 'Signing inputs failed', cause)));
  }

  #keep(signed: Signed): boolean {
    return signed.type === 'seal' ? this.keep(signed.seal) : this.keepEndorsement(signed.endorsement);
  }

  #receive(from: PeerId, data: Uint8Array): boolean {
    const { log, timeline } = this.stage;
    const { drops } = this.#peer;
    const signed = decode(Signed, data);
    if (signed === undefined) {
      drops.count('malformed');
      return false;
    }
    // A newcomer may hear of a stint before its log does. That stint's next seal covers for this one.
    const stint = log.stint((signed.type === 'seal' ? signed.seal : signed.endorsement).stint);
    if (stint === undefined) return true;
    const isInReach = ({ to }: Seal): boolean => to > stint.startTick && to <= timeline.confirmedTicks + LOG_TICKS;
    if (from !== stint.peer && from !== this.#feeder) drops.count('unexpected');
    else if (signed.type === 'seal' && !isInReach(signed.seal)) drops.count('overLimit');
    else if (this.#keep(signed)) {
      this.#pass(signed, this.#relay.spectators());
      this.#sealArrived?.();
    }
    return true;
  }

  /** Only over links that are up: a peer that has none is not in this match any more. */
  #pass(signed: Signed, peers: readonly PeerId[]): void {
    if (peers.length === 0) return;
    const bytes = encode(Signed, signed);
    for (const connection of this.#lanes.keys()) if (connection.closed) this.#lanes.delete(connection);
    for (const connection of this.#peer.connections.all()) {
      if (!peers.includes(connection.peer)) continue;
      const lane = this.#lanes.get(connection) ?? connection.link.addLane(this.#laneName, 'ordered', PRIORITY.notices);
      if (lane === undefined) continue;
      this.#lanes.set(connection, lane);
      if (lane.pendingBytes < MAX_PENDING_BYTES) lane.push(bytes);
    }
  }
}

function endorsing(endorsement: Endorsement): Signed {
  return { type: 'endorsement', endorsement };
}
