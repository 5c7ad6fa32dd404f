// playmesh/doctor, in Node.
import { examine } from '../doctor/examine.js';
import type { DiagnoseOptions, Diagnosis } from '../doctor/types.js';
import { nodeProbes } from '../platform/node/probes.js';
import { connect } from './node.js';

export { describeDiagnosis } from '../doctor/findings.js';
export type { DiagnoseOptions, Diagnosis, Finding } from '../doctor/types.js';

/** Tries the hub, UDP, STUN and TURN from this machine. In a browser, `hub` defaults to the page's origin. */
export function diagnose(hub = 'http://127.0.0.1:8080', options: DiagnoseOptions = {}): Promise<Diagnosis> {
  return examine(hub, options, connect, nodeProbes);
}
