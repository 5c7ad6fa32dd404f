// What a peer may be told about how to use the network. They are the same on every platform and in the simulator.
import { checkOption } from '../base/check.js';
import type { IceServer } from '../base/env.js';

export interface PeerOptions {
  /** Never shows this machine's address to other peers: links go by TURN or by the hub. */
  relayOnly?: boolean;
  /** Bytes a second that this peer passes on for others who cannot reach each other well. 0 declines. Default 128 KiB. */
  relayBudget?: number;
  /** Bytes a second that all of this peer's links may send together. By default, what the network carries. */
  uploadBudget?: number;
  /** STUN and TURN servers, beside those of the hub. */
  iceServers?: readonly IceServer[];
}

export const PEER_OPTIONS = ['relayOnly', 'relayBudget', 'uploadBudget', 'iceServers'] as const;

/** With less, acks and heartbeats alone could use it up. */
const LEAST_UPLOAD_BUDGET = 2048;

export function settleOptions(options: PeerOptions): Required<PeerOptions> {
  const { relayOnly = false, relayBudget = 128 * 1024, uploadBudget = Infinity, iceServers = [] } = options;
  checkOption.oneOf('relayOnly', relayOnly, [true, false]);
  checkOption.number('relayBudget', relayBudget, 0, Number.MAX_SAFE_INTEGER);
  checkOption.number('uploadBudget', uploadBudget, LEAST_UPLOAD_BUDGET, Infinity);
  checkOption.that(Array.isArray(iceServers), 'iceServers', 'an array', iceServers);
  // A browser refuses the whole list for one bad entry, which would quietly send all play through the relay.
  for (const server of iceServers) {
    checkOption.object('An entry of iceServers', server);
    for (const url of [server.urls].flat()) {
      const isIceUrl = typeof url === 'string' && /^(stun|turn)s?:[^/]/i.test(url);
      checkOption.that(isIceUrl, 'The urls of an ICE server', 'like "stun:stun.example.com:3478"', url);
      if (/^turn/i.test(url)) checkOption.text("A TURN server's username", server.username, 512);
      if (/^turn/i.test(url)) checkOption.text("A TURN server's credential", server.credential, 512);
    }
  }
  return { relayOnly, relayBudget, uploadBudget, iceServers };
}
