// Audio and video tracks between browsers. Their signals travel on the sealed link, which so vouches for both ends.
import { checkOption } from '../../base/check.js';
import { Listeners } from '../../base/emitter.js';
import type { Cancel } from '../../base/env.js';
import { PlaymeshError, show } from '../../base/errors.js';
import { isHex } from '../../base/hex.js';
import { MAX_LANE_NAME_LENGTH } from '../../link/limits.js';
import { coreOf, type PeerCore } from '../../peer/peer.js';
import type { Peer } from '../../peer/types.js';
import { decode } from '../../wire/codec.js';
import { PEER_ID_BYTES, type PeerId } from '../../wire/hub-protocol.js';
import { MediaPartner, type MediaParts } from './media-partner.js';
import { type Kind, type Media, type MediaEvents, MediaMessage, SLOTS_PER_KIND, type Tune } from './media-types.js';

/** Each costs a connection, and an encoder for every track. */
const MAX_PEERS = 32;

/** Browsers only. Peers that use the same name can exchange tracks. */
export async function openMedia(peer: Peer, name: string): Promise<Media> {
  const core = coreOf(peer);
  checkOption.text('The name', name, MAX_LANE_NAME_LENGTH - 1);
  assertWebRtc();
  return openTunedMedia(core, name);
}

export function assertWebRtc(): void {
  if (typeof RTCPeerConnection === 'undefined') {
    throw new PlaymeshError('browser-only', 'Media needs a page with WebRTC. Node and workers have no tracks to send.');
  }
}

export async function openTunedMedia(core: PeerCore, name: string, tune?: Tune): Promise<Media> {
  const urls = (await core.ice.servers()).flatMap((server) => server.urls);
  if (core.options.relayOnly && !urls.some((url) => /^turn/i.test(url))) {
    throw new PlaymeshError('no-turn', 'With relayOnly, media can go only through TURN. Give the hub a TURN server.');
  }
  core.assertOpen();
  return new OpenMedia(core, name, tune);
}

class OpenMedia implements Media {
  readonly #parts: MediaParts;
  readonly #partners = new Map<PeerId, MediaPartner>();
  readonly #cleanups: Cancel[];

  constructor(core: PeerCore, name: string, tune: Tune | undefined) {
    const laneName = `~${name}`;
    if (core.connections.isOpen(laneName)) {
      throw new PlaymeshError('bad-option', `${show(name)} is open already. Share that object, or close it first.`);
    }
    const listeners = new Listeners<MediaEvents>((error) => core.report(error));
    this.#parts = { core, laneName, listeners, tune, slots: { audio: [], video: [] } };
    this.#cleanups = [
      core.beforeClose(() => this.close()),
      core.connections.listen(laneName, (from, data) => {
        const message = decode(MediaMessage, data);
        // A peer that is not listed gets no answer, and nothing of it is kept.
        if (message) this.#partners.get(from)?.receive(message);
        else core.drops.count('malformed');
        return message !== undefined;
      }),
    ];
  }

  on<Name extends keyof MediaEvents>(name: Name, listener: (event: MediaEvents[Name]) => void): () => void {
    return this.#parts.listeners.on(name, listener);
  }

  setPeers(peers: Iterable<PeerId>): void {
    this.#assertOpen();
    checkOption.that(Symbol.iterator in Object(peers), 'The peers', 'a list of ids', peers);
    const wanted = new Set(peers);
    // So that a whole roster can be passed.
    wanted.delete(this.#parts.core.id);
    for (const id of wanted) checkOption.that(isHex(id, PEER_ID_BYTES), 'Each peer', 'the id of a peer', id);
    checkOption.integer('The number of peers', wanted.size, 0, MAX_PEERS);
    for (const [id, partner] of this.#partners) {
      if (wanted.delete(id)) continue;
      this.#partners.delete(id);
      partner.close();
    }
    for (const id of wanted) this.#partners.set(id, new MediaPartner(this.#parts, id));
  }

  addTrack(track: MediaStreamTrack): () => void {
    this.#assertOpen();
    checkOption.that(track instanceof MediaStreamTrack, 'The track', 'a MediaStreamTrack', track);
    const slots = this.#parts.slots[track.kind as Kind];
    const slot = slots.includes(undefined) ? slots.indexOf(undefined) : slots.length;
    if (slot === SLOTS_PER_KIND) {
      throw new PlaymeshError('bad-option', `At most ${slot} ${track.kind} tracks can be sent. Remove one first.`);
    }
    const fill = (content: MediaStreamTrack | undefined): void => {
      slots[slot] = content;
      for (const partner of this.#partners.values()) partner.tracksChanged();
    };
    let isSent = true;
    const remove = (): void => {
      track.removeEventListener('ended', remove);
      if (isSent) fill(undefined);
      isSent = false;
    };
    // As when a microphone is unplugged.
    track.addEventListener('ended', remove);
    fill(track);
    return remove;
  }

  close(): void {
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    for (const partner of this.#partners.values()) partner.close();
    this.#partners.clear();
  }

  #assertOpen(): void {
    if (this.#cleanups.length === 0) throw new PlaymeshError('closed', 'This media is closed. Open it again.');
  }
}
