// The doctor's probes in a page, which can reach STUN and TURN only by watching a connection gather its candidates.
import { onAbort } from '../../base/abort.js';
import type { IceServer } from '../../base/env.js';
import type { Probes } from '../../doctor/types.js';

const PATIENCE_MS = 5000;
/** The error of a server that was not reached. Those below it are a server's own answers. */
const NOT_REACHED = 701;
const UNAUTHORIZED = 401;

interface Gathered {
  readonly candidates: RTCIceCandidate[];
  readonly errorCodes: number[];
  /** False if the browser was still waiting for a server. */
  complete: boolean;
}

export const browserProbes: Probes = {
  webRtc() {
    try {
      new RTCPeerConnection().close();
      return 'ok';
    } catch {
      return 'off';
    }
  },

  async stun(urls, signal) {
    const serverOf = (url: string): IceServer => ({ urls: url });
    const singly = await Promise.all(urls.map((url) => gather([serverOf(url)], 'all', signal)));
    // With no router in between, a browser may drop the answer as a duplicate, and shows it only by finishing.
    const answered = singly.map(
      (each) => countOf('srflx', each) > 0 || (each.complete && !each.errorCodes.length && countOf('host', each) > 0),
    );
    const answering = urls.filter((_, index) => answered[index]);
    if (answering.length < 2) return { answered, portVaries: undefined };
    // Equal answers are merged, so two servers give more candidates than one only if they saw different ports.
    const together = await gather(answering.map(serverOf), 'all', signal);
    const portVaries = countOf('srflx', together) > Math.max(...singly.map((each) => countOf('srflx', each)));
    return { answered, portVaries };
  },

  async turn(server, signal) {
    const gathered = await gather([server], 'relay', signal);
    if (countOf('relay', gathered) > 0) return 'ok';
    if (gathered.errorCodes.includes(UNAUTHORIZED)) return 'refused';
    return gathered.errorCodes.some((code) => code > UNAUTHORIZED && code < 600) ? 'exhausted' : 'unreachable';
  },
};

function countOf(type: string, { candidates }: Gathered): number {
  const isCounted = (each: RTCIceCandidate): boolean => each.type === type && each.protocol === 'udp';
  return new Set(candidates.filter(isCounted).map(({ address, port }) => `${address} ${port}`)).size;
}

function gather(iceServers: IceServer[], policy: RTCIceTransportPolicy, signal: AbortSignal): Promise<Gathered> {
  const gathered: Gathered = { candidates: [], errorCodes: [], complete: false };
  const cleanups: (() => void)[] = [];
  return new Promise<void>((finish, fail) => {
    const connection = new RTCPeerConnection({ iceServers, iceTransportPolicy: policy });
    const timer = setTimeout(finish, PATIENCE_MS);
    cleanups.push(
      () => connection.close(),
      () => clearTimeout(timer),
      onAbort(signal, 'The diagnosis', fail),
    );
    connection.onicecandidateerror = ({ errorCode }) => gathered.errorCodes.push(errorCode);
    connection.onicecandidate = ({ candidate }) => {
      if (candidate) gathered.candidates.push(candidate);
      gathered.complete = candidate === null;
      if (gathered.complete || candidate?.type === 'relay') finish();
    };
    connection.createDataChannel('probe');
    connection.setLocalDescription().catch(fail);
  })
    .catch(() => void gathered.errorCodes.push(NOT_REACHED))
    .then(() => {
      for (const cleanup of cleanups) cleanup();
      return gathered;
    });
}
