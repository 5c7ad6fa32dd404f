// A page that uses playmesh/media, and keeps a record of its events, connections and the signals that it was sent.
import { connect } from '../../src/entry/browser.js';
import { openMedia } from '../../src/entry/media.js';
import { hostStream, joinStream } from '../../src/entry/remote.js';
import { MediaConnection } from '../../src/platform/browser/media-connection.js';

export const seen = { events: [], signals: [], connections: [], tracks: new Set() };
export let peer, media;
const removers = [];
let spoils = 0;
export const spoilNextSignal = () => spoils++;

const { signal } = MediaConnection.prototype;
MediaConnection.prototype.signal = function (text) {
  seen.signals.push(text);
  return signal.call(this, spoils-- > 0 ? `${text[0]}nonsense` : text);
};
window.RTCPeerConnection = class extends RTCPeerConnection {
  // Of all connections, only those for media wait for tracks.
  set ontrack(listener) {
    seen.connections.push(this);
    super.ontrack = listener;
  }
};

export async function join(options) {
  peer = await connect(undefined, options);
  await open();
  return peer.id;
}

export async function open() {
  media = await openMedia(peer, 'test');
  media.on('track', ({ track }) => seen.tracks.add(track));
  media.on('trackRemoved', ({ track }) => seen.tracks.delete(track));
  media.on('failed', ({ error }) => seen.events.push(error.code));
}

export function add(kind) {
  if (kind === 'audio') {
    const context = new AudioContext();
    const [tone, out] = [context.createOscillator(), context.createMediaStreamDestination()];
    tone.connect(out);
    tone.start();
    return removers.push(media.addTrack(out.stream.getTracks()[0]));
  }
  const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 32 });
  setInterval(() => canvas.getContext('2d').fillRect(0, 0, 9, 9), 100);
  removers.push(media.addTrack(canvas.captureStream().getTracks()[0]));
}

export const remove = (index) => removers[index]();
export const states = () => seen.connections.map(({ connectionState }) => connectionState);

/** The kinds of the tracks that were announced, and of which packets have really come. */
export async function arriving() {
  const report = [...((await seen.connections.at(-1)?.getStats())?.values() ?? [])];
  const flows = ({ id }) => report.some((each) => each.trackIdentifier === id && each.packetsReceived > 0);
  return [...seen.tracks].map((track) => (flows(track) ? track.kind : 'silent')).sort();
}

export async function stream(code) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 32 });
  setInterval(() => canvas.getContext('2d').fillRect(0, 0, 9, 9), 100);
  await hostStream(peer, { input: {} }, { code, canvas });
}

export async function watch(code) {
  const play = await joinStream(peer, { input: {} }, { code, input: () => ({}) });
  for (const track of play.media.getTracks()) seen.tracks.add(track);
}
