// The doctor's examination: join the hub as any peer would, then try each server that it names.
import { throwIfAborted } from '../base/abort.js';
import { checkOption } from '../base/check.js';
import type { IceServer } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { coreOf } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { hubFailed, hubReached, NO_TURN, turnFinding, udpFindings, type UdpTarget, webRtcFinding } from './findings.js';
import type { DiagnoseOptions, Diagnosis, Finding, Probes, TurnServer } from './types.js';

type Connect = (hub: string, options: DiagnoseOptions) => Promise<Peer>;

export async function examine(
  hub: string,
  options: DiagnoseOptions,
  connect: Connect,
  probes: Probes,
): Promise<Diagnosis> {
  checkOption.object('The options of diagnose', options, ['iceServers', 'signal']);
  const { signal = new AbortController().signal } = options;
  const greeting = await connect(hub, options).then(greet, refusal);
  const webRtc = probes.webRtc();
  const findings = [greeting.finding, webRtcFinding(webRtc)];
  if (greeting.servers && webRtc !== 'off') findings.push(...(await tryServers(greeting.servers, probes, signal)));
  throwIfAborted(signal, 'The diagnosis');
  // Without any password or query that the address came with.
  const { protocol, host, pathname } = new URL(hub);
  const address = `${protocol}//${host}${pathname.replace(/\/$/, '')}`;
  return { hub: address, healthy: findings.every(({ status }) => status !== 'broken'), findings };
}

interface Greeting {
  readonly finding: Finding;
  readonly servers?: readonly IceServer[];
}

async function greet(peer: Peer): Promise<Greeting> {
  const { hub, ice } = coreOf(peer);
  const servers = await ice.servers();
  await peer.close();
  return { finding: hubReached(hub.greetingMs), servers };
}

function refusal(error: unknown): Greeting {
  // The caller's own doings say nothing about the network.
  if (!(error instanceof PlaymeshError) || ['bad-option', 'aborted'].includes(error.code)) throw error;
  return { finding: hubFailed(error) };
}

async function tryServers(servers: readonly IceServer[], probes: Probes, signal: AbortSignal): Promise<Finding[]> {
  const singles = servers.flatMap((server) => [server.urls].flat().map((urls): TurnServer => ({ ...server, urls })));
  const turns = singles.filter(({ urls }) => /^turn/i.test(urls));
  const targets = udpTargetsOf(singles);
  const urls = targets.map(({ url }) => url);
  const [stun, ...results] = await Promise.all([
    probes.stun(urls, signal),
    ...turns.map((server) => probes.turn(server, signal)),
  ]);
  return [
    ...udpFindings(targets, stun, results.includes('ok')),
    ...(turns.length > 0 ? turns.map((server, index) => turnFinding(server.urls, results[index]!)) : [NO_TURN]),
  ];
}

/** Each address once, since one server cannot give two opinions. */
function udpTargetsOf(servers: readonly TurnServer[]): UdpTarget[] {
  const byUrl = new Map<string, UdpTarget>();
  for (const { urls } of servers) {
    const [, scheme, host, port = '3478'] = /^(stun|turn):([^?]+?)(?::(\d+))?(?:\?transport=udp)?$/i.exec(urls) ?? [];
    if (host === undefined) continue;
    const url = `stun:${host}:${port}`;
    byUrl.set(url, { url, isTurn: scheme!.toLowerCase() === 'turn' && byUrl.get(url)?.isTurn !== false });
  }
  return [...byUrl.values()];
}
