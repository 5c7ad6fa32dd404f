// What each observation means for a player, and what to do about it.
import type { PlaymeshError } from '../base/errors.js';
import type { Diagnosis, Finding, Probes, StunResult, TurnResult } from './types.js';

export interface UdpTarget {
  readonly url: string;
  /** A TURN server answers STUN too, which gives a second opinion. Its silence is reported as TURN's. */
  readonly isTurn: boolean;
}

function finding(status: Finding['status'], code: string, summary: string, advice?: string): Finding {
  return advice === undefined ? { code, status, summary } : { code, status, summary, advice };
}

export function hubReached(roundTripMs: number): Finding {
  return finding('ok', 'hub-ok', `The hub answers in ${Math.round(roundTripMs)} ms.`);
}

export function hubFailed({ code, message }: PlaymeshError): Finding {
  if (code !== 'hub-unreachable') {
    const summary = code === 'hub-version' ? 'The hub runs another version.' : 'The hub did not let this peer in.';
    return finding('broken', code, summary, message);
  }
  const advice =
    'Check the address, and that the hub is running. Other machines reach it only with --host 0.0.0.0 and its TCP ' +
    'port open. A proxy in front of it must pass WebSocket upgrades on, and a page on HTTPS needs a hub on HTTPS.';
  return finding('broken', code, 'No hub answers, so nobody can join a game.', advice);
}

export function webRtcFinding(state: ReturnType<Probes['webRtc']>): Finding {
  if (state === 'ok') return finding('ok', 'webrtc-ok', 'WebRTC is available.');
  if (state === 'missing') {
    const summary = 'The native WebRTC module is missing, so links to browsers are relayed.';
    return finding('warning', 'webrtc-missing', summary, 'Run: npm install node-datachannel');
  }
  const advice = 'Turn off the extension or privacy setting that blocks it, or try another browser.';
  return finding('broken', 'webrtc-off', 'WebRTC is off here, so play is relayed and voice cannot work.', advice);
}

export function udpFindings(targets: readonly UdpTarget[], result: StunResult, hasTurn: boolean): Finding[] {
  const worksAtAll = result.answered.includes(true);
  const findings: Finding[] = [];
  if (targets.every(({ isTurn }) => isTurn)) {
    const advice = 'Start the hub with STUN on, or pass a STUN server in iceServers.';
    findings.push(finding('warning', 'stun-none', 'The hub names no STUN server to find direct paths with.', advice));
  }
  if (!worksAtAll) return targets.length > 0 ? [...findings, udpSilent(targets)] : findings;
  targets.forEach(({ url, isTurn }, index) => {
    if (!isTurn) findings.push(stunFinding(url, result.answered[index]!));
  });
  return [finding('ok', 'udp-ok', 'UDP gets through.'), ...findings, natFinding(result.portVaries, hasTurn)];
}

function udpSilent(targets: readonly UdpTarget[]): Finding {
  const urls = targets.map(({ url }) => url).join(' or ');
  const advice =
    "Either this network blocks UDP, or the server's UDP port is closed. Try from another network, such as a phone's " +
    'hotspot. If that works, turn off any VPN here, or ask for UDP to be allowed; if not, open the port at the server.';
  return finding('broken', 'udp-blocked', `No UDP comes back from ${urls}, so play is likely to be relayed.`, advice);
}

function stunFinding(url: string, answered: boolean): Finding {
  if (answered) return finding('ok', 'stun-ok', `STUN answers at ${url}.`);
  const advice = "Open that UDP port in the server's firewall. A proxy or a container must forward it, too.";
  return finding('broken', 'stun-closed', `STUN is silent at ${url}, though other UDP gets through.`, advice);
}

function natFinding(portVaries: boolean | undefined, hasTurn: boolean): Finding {
  if (portVaries === undefined) {
    return finding('unknown', 'nat-unknown', "This network's kind of router shows only when two servers answer.");
  }
  if (!portVaries) return finding('ok', 'nat-ok', "This network's router allows direct paths.");
  const advice = hasTurn
    ? 'TURN will carry play instead. For a direct path, try another network.'
    : 'Give the hub a working TURN server, or try another network. Until then play is relayed, and voice may fail.';
  return finding(
    'warning',
    'nat-symmetric',
    'This network has a symmetric NAT, which foils most direct paths.',
    advice,
  );
}

export const NO_TURN = finding(
  'warning',
  'turn-none',
  'The hub names no TURN server. Players behind strict routers are relayed, and have no voice.',
  'Install coturn, and start the hub with --turn and --turn-secret.',
);

export function turnFinding(url: string, result: TurnResult): Finding {
  if (result === 'ok') return finding('ok', 'turn-ok', `TURN accepts this peer at ${url}.`);
  const [summary, advice] = {
    unreachable: [
      `TURN does not answer at ${url}.`,
      'Check that coturn is running there, and that its port is open. If UDP is blocked here, only a URL with ' +
        '?transport=tcp or turns: can work, and the latter needs a valid certificate.',
    ],
    refused: [
      `TURN refuses the credentials at ${url}.`,
      "Make the hub's --turn-secret equal coturn's static-auth-secret, and check the date on both servers.",
    ],
    exhausted: [
      `TURN answers at ${url}, but gives no relay.`,
      "See coturn's log: it may have run out of ports or quota, or have no address to relay from.",
    ],
  }[result] as [string, string];
  return finding('broken', `turn-${result}`, summary, advice);
}

export function verdictOf({ healthy, findings }: Diagnosis): string {
  if (!healthy) return 'Something is broken.';
  return findings.some(({ status }) => status === 'warning') ? 'Play works, but could be better.' : 'All is well.';
}

/** As plain text, for a terminal or a chat. */
export function describeDiagnosis(diagnosis: Diagnosis): string {
  const lines = diagnosis.findings.flatMap(({ status, summary, advice }) => [
    `${status.padEnd(8)} ${summary}`,
    ...(advice === undefined ? [] : [`${' '.repeat(8)} ${advice}`]),
  ]);
  return [`playmesh doctor: ${diagnosis.hub}`, '', ...lines, '', verdictOf(diagnosis)].join('\n');
}
