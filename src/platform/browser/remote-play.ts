// Remote play in a page: joins a streamer's canvas and sound, and a guest's MediaStream, to the input that `remote` carries.
import { checkOption } from '../../base/check.js';
import type { Cancel } from '../../base/env.js';
import { PlaymeshError, wrapThrown } from '../../base/errors.js';
import type { Scalars } from '../../game/types.js';
import { coreOf } from '../../peer/peer.js';
import type { Peer } from '../../peer/types.js';
import { Guest } from '../../remote/guest.js';
import { termsOf } from '../../remote/protocol.js';
import { Streamer } from '../../remote/streamer.js';
import type { Controller, StreamerOptions, JoinStreamOptions, Playable, Stream } from '../../remote/types.js';
import { assertWebRtc, openTunedMedia } from './media.js';
import type { Media } from './media-types.js';

/** Longer than a connection may take to fail, since that error says more. */
const TRACKS_PATIENCE_MS = 20_000;

export interface HostStreamOptions extends StreamerOptions {
  canvas: HTMLCanvasElement;
  /** The last node of the game's audio graph, or an audio track. */
  sound?: AudioNode | MediaStreamTrack;
  /** The most frames a second. Default 60. */
  frameRate?: number;
}

export interface RemotePlay extends Controller {
  /** For the `srcObject` of a video element. */
  readonly media: MediaStream;
}

/** Browsers only. Streams a canvas to the guests who come with the code, and gives their inputs. */
export async function hostStream<I extends Scalars>(
  peer: Peer,
  game: Playable<I>,
  options: HostStreamOptions,
): Promise<Stream<I>> {
  const core = coreOf(peer);
  const known = ['code', 'canvas', 'sound', 'frameRate', 'maxGuests', 'admit', 'signal'];
  checkOption.object('The options of hostStream', options, known);
  const { canvas, sound, frameRate = 60, signal } = options;
  const terms = termsOf(game, options.code);
  assertWebRtc();
  checkOption.that(canvas instanceof HTMLCanvasElement, 'canvas', 'a canvas element', canvas);
  checkOption.that(
    sound === undefined || isSound(sound),
    'sound',
    'an AudioNode with an output, or an audio track',
    sound,
  );
  checkOption.number('frameRate', frameRate, 1, 120);
  checkOption.signal('signal', signal);

  const streamer = new Streamer(core, terms, options, sound !== undefined);
  try {
    const media = await openTunedMedia(core, terms.names.media);
    streamer.on('close', () => media.close());
    const send = (track: MediaStreamTrack, contentHint: string): void => {
      streamer.on('close', () => track.stop());
      media.addTrack(Object.assign(track, { contentHint }));
    };
    // Short of bandwidth or time, the encoder then gives up sharpness and keeps the frame rate.
    send(capture(canvas, frameRate), 'motion');
    if (sound) send(tap(sound, streamer), 'music');
    const listGuests = (): void => media.setPeers(streamer.guests.map((guest) => guest.peer));
    streamer.on('join', listGuests);
    streamer.on('leave', listGuests);
    media.on('failed', (failure) => streamer.remove(failure.peer, 'no-media'));
    listGuests();
    await streamer.list(signal);
  } catch (error) {
    streamer.close();
    throw error;
  }
  return streamer as Stream<Scalars> as Stream<I>;
}

/** Browsers only. Resolves once the streamer has let this peer in, and the media is connected. */
export async function joinStream<I extends Scalars>(
  peer: Peer,
  game: Playable<I>,
  options: JoinStreamOptions<I>,
): Promise<RemotePlay> {
  const core = coreOf(peer);
  checkOption.object('The options of joinStream', options, ['code', 'input', 'profile', 'signal']);
  checkOption.signal('signal', options.signal);
  const terms = termsOf(game, options.code);
  assertWebRtc();

  const guest = Object.assign(new Guest(core, terms, options), { media: new MediaStream() });
  const late = new PlaymeshError('media-failed', 'The streamer let this guest in, but sent no picture. Join again.');
  let cancelTimeout: Cancel | undefined;
  try {
    const media = await openTunedMedia(core, terms.names.media, shortenBuffer);
    guest.on('close', () => media.close());
    await guest.join(options.signal);
    cancelTimeout = core.env.after(TRACKS_PATIENCE_MS, () => guest.end(late));
    await guest.until(options.signal, (done) => receive(media, guest, done));
  } catch (error) {
    guest.close();
    throw error;
  } finally {
    cancelTimeout?.();
  }
  return guest;
}

function receive(media: Media, guest: Guest & RemotePlay, complete: () => void): void {
  const stream = guest.media;
  media.on('track', ({ track }) => {
    stream.addTrack(track);
    if (stream.getVideoTracks().length > 0 && (!guest.hasSound || stream.getAudioTracks().length > 0)) complete();
  });
  media.on('trackRemoved', ({ track }) => stream.removeTrack(track));
  media.on('failed', ({ error }) => guest.end(error));
  media.setPeers([guest.host]);
}

/** A frame that is shown late is worse than one that is shown unevenly. */
function shortenBuffer(receiver: RTCRtpReceiver): void {
  receiver.jitterBufferTarget = 0;
}

function isSound(sound: unknown): boolean {
  if (sound instanceof MediaStreamTrack) return sound.kind === 'audio';
  return (
    sound instanceof AudioNode &&
    sound.context instanceof AudioContext &&
    sound !== sound.context.destination &&
    sound.numberOfOutputs > 0
  );
}

function capture(canvas: HTMLCanvasElement, frameRate: number): MediaStreamTrack {
  try {
    return canvas.captureStream(frameRate).getVideoTracks()[0]!;
  } catch (cause) {
    throw wrapThrown('bad-option', 'The canvas needs a context, and no image from another origin without CORS', cause);
  }
}

/** A track of the stream's own, so that stopping it leaves the game's sound alone. */
function tap(sound: AudioNode | MediaStreamTrack, streamer: Streamer): MediaStreamTrack {
  if (sound instanceof MediaStreamTrack) return sound.clone();
  const outlet = new MediaStreamAudioDestinationNode(sound.context as AudioContext);
  sound.connect(outlet);
  streamer.on('close', () => {
    // Connecting again changes nothing, and `disconnect` would throw had the game undone it.
    sound.connect(outlet);
    sound.disconnect(outlet);
  });
  return outlet.stream.getAudioTracks()[0]!;
}
