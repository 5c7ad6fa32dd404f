// The Env of a page or a worker.
import type { Env } from '../../base/env.js';
import { browserClock } from './clock.js';
import { peerShelf, playerShelf } from './shelves.js';
import { openSocket } from './socket.js';
import { dialWebRtc } from './webrtc.js';

export function browserEnv(socketUrl: string, iceServers: readonly RTCIceServer[]): Env {
  return {
    ...browserClock,
    // Unlike `crypto.subtle`, this exists on plain HTTP too.
    randomBytes: (length) => crypto.getRandomValues(new Uint8Array(length)),
    log: (error) => console.error(error),
    playerShelf,
    peerShelf: peerShelf(socketUrl),
    hubAddress: socketUrl,
    openHubSocket: (events) => openSocket(() => new WebSocket(socketUrl), events),
    dial: (role, events) => dialWebRtc(role, events, iceServers),
  };
}
