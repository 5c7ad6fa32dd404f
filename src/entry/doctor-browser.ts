// playmesh/doctor, in a page.
import { examine } from '../doctor/examine.js';
import type { DiagnoseOptions, Diagnosis } from '../doctor/types.js';
import { openPeer } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { browserEnv } from '../platform/browser/env.js';
import { browserProbes } from '../platform/browser/probes.js';
import { socketUrlOf } from './connect-options.js';

export { describeDiagnosis } from '../doctor/findings.js';

export function diagnose(hub = location.origin, options: DiagnoseOptions = {}): Promise<Diagnosis> {
  return examine(hub, options, visit, browserProbes);
}

/** As a peer of its own. `connect` could take the id that a reloaded tab needs to get its seat back. */
async function visit(hub: string, options: DiagnoseOptions): Promise<Peer> {
  const peerShelf = { get: () => undefined, set: () => undefined };
  return openPeer({ ...browserEnv(socketUrlOf(hub)), peerShelf }, options);
}
