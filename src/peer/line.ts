// Carries a link once its handshake is done: it seals what goes out, opens what comes in, and keeps up the paths.
import type { Drops } from '../base/drops.js';
import type { Link } from '../link/link.js';
import { NOT_A_PACKET } from '../link/packet.js';
import { ByteWriter } from '../wire/bytes.js';
import { decode } from '../wire/codec.js';
import { PEER_ID_BYTES, type PeerId } from '../wire/hub-protocol.js';
import { type Errand, Note } from '../wire/peer-protocol.js';
import { Dialler, type DiallerOwner, type DiallerParts, type DialMessage } from './dialler.js';
import type { Session } from './handshake.js';
import type { HubClient } from './hub-client.js';
import type { Impairer } from './impairer.js';
import { HUB, PIPE, type Relays, type Via } from './relays.js';
import { Router, type RouterOwner } from './router.js';
import { PACKETS, PROBES, type Stream } from './seal.js';
import type { LinkInfo, Path } from './types.js';

/** A pipe that has gone unanswered this long while another way works is closed and dialled again. */
const PIPE_SILENCE_MS = 5000;
/** What a relay's envelope adds: two types, a tag, two lengths and an id. */
const ENVELOPE_BYTES = 10 + PEER_ID_BYTES;
const STAMPS_PER_MS = 8;

export interface LineParts extends DiallerParts {
  readonly hub: HubClient;
  readonly drops: Drops;
  readonly relays: Relays;
  readonly impairer: Impairer | undefined;
  /** Shared by a peer's links. */
  readonly sealing: ByteWriter;
}

export interface LineOwner {
  readonly peer: PeerId;
  readonly link: Link;
  tell(message: DialMessage): void;
  wake(): void;
  /** Something has come in, and has been dealt with. */
  received(): void;
  errand(errand: Errand): void;
}

export class Line implements DiallerOwner, RouterOwner {
  readonly peer: PeerId;
  readonly link: Link;
  readonly session: Session;
  readonly router: Router;
  readonly dialler: Dialler;
  /** Whether the other end has shown that it holds the keys. */
  heard = false;
  /** Unlike the link's own time, this counts echoes too. */
  heardAtMs: number;
  readonly #parts: LineParts;
  readonly #owner: LineOwner;
  readonly #startMs: number;
  #bytesSent = 0;
  #bytesReceived = 0;
  #closed = false;

  constructor(parts: LineParts, owner: LineOwner, session: Session, via: Via) {
    this.#parts = parts;
    this.#owner = owner;
    this.peer = owner.peer;
    this.link = owner.link;
    this.session = session;
    this.#startMs = this.heardAtMs = parts.env.nowMs();
    this.router = new Router(this, via, this.#startMs);
    this.dialler = new Dialler(parts, this, parts.hub.id < owner.peer ? 'offer' : 'answer', session.transport);
  }

  get hub(): HubClient {
    return this.#parts.hub;
  }

  get relays(): Relays {
    return this.#parts.relays;
  }

  get dueMs(): number {
    return Math.min(this.link.dueMs, this.router.dueMs, this.dialler.dueMs);
  }

  /** What the current way adds to a packet. By way of a neighbour it is marked as a note, and at most sealed again. */
  get wrappingBytes(): number {
    const { via } = this.router.current;
    const sealBytes = this.session.seal.overheadBytes;
    if (via === PIPE) return this.#isPrivate(via) ? 0 : sealBytes;
    return sealBytes + ENVELOPE_BYTES + (via === HUB ? 0 : 1 + sealBytes);
  }

  get info(): LinkInfo {
    const { via } = this.router.current;
    const { roundTrip, loss } = this.link;
    const path: Path =
      via === PIPE ? (this.dialler.pipe?.viaTurn ? 'turn' : 'direct') : via === HUB ? 'hub-relay' : 'peer-relay';
    return {
      peer: this.peer,
      player: this.session.certificate.player,
      path,
      ...(path === 'peer-relay' && { via }),
      rttMs: roundTrip.meanMs,
      jitterMs: roundTrip.jitterMs,
      loss,
      bytesSent: this.#bytesSent,
      bytesReceived: this.#bytesReceived,
    };
  }

  poll(nowMs: number): void {
    if (this.router.pipeSilenceMs() > PIPE_SILENCE_MS) this.dialler.fail();
    this.dialler.poll(nowMs);
    this.router.poll(nowMs);
    this.link.poll(nowMs);
  }

  close(): void {
    this.#closed = true;
    this.dialler.close();
  }

  transmit(packet: Uint8Array): void {
    for (const via of this.router.vias) this.#send(via, packet, PACKETS);
  }

  note(via: Via, note: Note): void {
    const writer = new ByteWriter();
    writer.u8(NOT_A_PACKET);
    Note.write(writer, note);
    this.#send(via, writer.view(), note.type === 'probe' || note.type === 'echo' ? PROBES : PACKETS);
  }

  probe(via: Via): void {
    this.note(via, { type: 'probe', stamp: this.#stamp() });
  }

  tell(message: DialMessage): void {
    this.#owner.tell(message);
  }

  pipeChanged(): void {
    const nowMs = this.#parts.env.nowMs();
    if (this.dialler.pipe) this.router.pipeOpened(nowMs);
    else this.router.pipeClosed(nowMs);
    this.#owner.wake();
  }

  datagram(datagram: Uint8Array): void {
    if (this.#isPrivate(PIPE)) this.opened(PIPE, datagram, datagram.length);
    else this.sealed(PIPE, datagram);
  }

  sealed(via: Via, sealed: Uint8Array): void {
    const plain = this.session.seal.open(sealed);
    if (typeof plain === 'string') this.#parts.drops.count(plain);
    else this.opened(via, plain, sealed.length);
  }

  /** Takes what is known to come from the other end. */
  opened(via: Via, plain: Uint8Array, wireBytes: number): void {
    const { impairer } = this.#parts;
    this.heard = true;
    this.#bytesReceived += wireBytes;
    if (impairer) impairer.pass(plain, (late) => this.#receive(via, late));
    else this.#receive(via, plain);
  }

  /** WebRTC encrypts already, under keys that only the two ends have. */
  #isPrivate(via: Via): boolean {
    return via === PIPE && this.session.transport === 'webrtc';
  }

  #send(via: Via, plain: Uint8Array, stream: Stream): void {
    const { impairer } = this.#parts;
    if (impairer) impairer.pass(plain, (late) => this.#sendNow(via, late, stream));
    else this.#sendNow(via, plain, stream);
  }

  #sendNow(via: Via, plain: Uint8Array, stream: Stream): void {
    if (this.#closed || (via === HUB && !this.hub.online)) return;
    const { seal, theirTag } = this.session;
    const datagram = this.#isPrivate(via) ? plain : seal.close(plain, stream, this.#parts.sealing);
    this.#bytesSent += datagram.length;
    if (via === PIPE) this.dialler.pipe?.send(datagram);
    else this.relays.send(via, this.peer, { type: 'sealed', tag: theirTag, sealed: datagram });
  }

  #receive(via: Via, plain: Uint8Array): void {
    if (this.#closed) return;
    const nowMs = this.#parts.env.nowMs();
    this.heardAtMs = nowMs;
    if (plain[0] === NOT_A_PACKET) this.#takeNote(via, decode(Note, plain.subarray(1)), nowMs);
    else this.link.receive(plain, nowMs);
    this.#owner.received();
  }

  #takeNote(via: Via, note: Note | undefined, nowMs: number): void {
    const { drops } = this.#parts;
    if (note === undefined) return drops.count('malformed');
    if (note.type === 'probe') return this.note(via, { type: 'echo', stamp: note.stamp });
    if (note.type !== 'echo') return via === PIPE ? this.#owner.errand(note) : drops.count('unexpected');
    const rttMs = (this.#stamp() - note.stamp) / STAMPS_PER_MS;
    if (rttMs < 0) drops.count('unexpected');
    else this.router.echoed(via, rttMs, nowMs);
  }

  #stamp(): number {
    return Math.round((this.#parts.env.nowMs() - this.#startMs) * STAMPS_PER_MS);
  }
}
