// Loading node-datachannel. It is native and optional, so only a process that meets a browser pays for it or misses it.
import { createRequire } from 'node:module';
import type * as NodeDataChannel from 'node-datachannel';
import { PlaymeshError } from '../../base/errors.js';

export type WebRtcModule = Pick<typeof NodeDataChannel, 'PeerConnection'>;

let attempt: { module?: WebRtcModule } | undefined;

/** Undefined if it cannot be loaded, which is logged once in a process. */
export function loadWebRtc(log: (error: Error) => void): WebRtcModule | undefined {
  if (attempt) return attempt.module;
  attempt = {};
  try {
    attempt.module = createRequire(import.meta.url)('node-datachannel') as WebRtcModule;
  } catch (cause) {
    const message =
      'The optional package node-datachannel could not be loaded, so links to browsers are relayed. ' +
      'For direct ones, run: npm install node-datachannel';
    log(new PlaymeshError('no-webrtc', message, { cause }));
  }
  return attempt.module;
}
