// One RTCPeerConnection and the exchange of signals that connects it, whatever it carries.
import type { Dial } from '../../base/env.js';
import { parseCandidate, SIGNAL_KINDS, withoutAddresses } from './ice-signals.js';

export interface NegotiationEvents {
  signal(text: string): void;
  fail(): void;
}

/** What is read of the statistics of a transport, a candidate pair and a candidate. */
interface Statistic {
  selectedCandidatePairId?: string;
  selected?: boolean;
  localCandidateId?: string;
  remoteCandidateId?: string;
  candidateType?: string;
  relayProtocol?: string;
  port?: number;
}

export class Negotiation {
  readonly connection: RTCPeerConnection;
  readonly #events: NegotiationEvents;
  readonly #remoteRelayPorts = new Set<number | undefined>();
  /** Signals are applied one after another, since a candidate is refused before the description. */
  #steps: Promise<void> = Promise.resolve();

  /** Throws where WebRTC is missing or turned off, or the page has used up its connections. */
  constructor({ iceServers, relayOnly }: Pick<Dial, 'iceServers' | 'relayOnly'>, events: NegotiationEvents) {
    this.#events = events;
    this.connection = new RTCPeerConnection({
      iceServers: [...iceServers],
      iceTransportPolicy: relayOnly ? 'relay' : 'all',
      // With one transport for everything, a candidate need not say what it is for.
      bundlePolicy: 'max-bundle',
    });
    this.connection.onicecandidate = (event) => {
      const candidate = parseCandidate(event.candidate?.candidate ?? '');
      if (candidate && (candidate.isRelay || !relayOnly)) this.#tell(SIGNAL_KINDS.candidate + candidate.line);
    };
    this.connection.onconnectionstatechange = () => {
      if (this.connection.connectionState === 'failed') events.fail();
    };
  }

  /** Call it once the connection has its channels and tracks. */
  offer(): void {
    this.#then(() => this.#describe('offer'));
  }

  /** Takes what the other end's `signal` event gave. */
  signal(text: string): void {
    this.#then(async () => {
      if (text[0] === SIGNAL_KINDS.candidate) return this.#addCandidate(text);
      if (text === SIGNAL_KINDS.invitation) return this.#describe('offer');
      const type = text[0] === SIGNAL_KINDS.offer ? 'offer' : 'answer';
      await this.connection.setRemoteDescription({ type, sdp: withoutAddresses(text.slice(1)) });
      if (type === 'offer') await this.#describe('answer');
    });
  }

  /** Whether either end of the selected pair of candidates is a TURN server. Undefined while none is selected. */
  async isViaTurn(): Promise<boolean | undefined> {
    const report = await this.connection.getStats().catch(() => []);
    const byId = new Map<string | undefined, Statistic>(report as Iterable<[string, Statistic]>);
    const all = [...byId.values()];
    // Firefox marks the pair itself.
    const pair = all.map((each) => (each.selected ? each : byId.get(each.selectedCandidatePairId))).find(Boolean);
    const [local, remote] = [byId.get(pair?.localCandidateId), byId.get(pair?.remoteCandidateId)];
    if (!local || !remote) return undefined;
    // A candidate whose packets outran its signal counts as peer-reflexive, and shows only its port.
    const isRemoteRelay = remote.candidateType === 'prflx' && this.#remoteRelayPorts.has(remote.port);
    return isRemoteRelay || !!local.relayProtocol || [local, remote].some((end) => end.candidateType === 'relay');
  }

  async #addCandidate(text: string): Promise<void> {
    const candidate = parseCandidate(text.slice(1));
    if (!candidate) return;
    if (candidate.isRelay) this.#remoteRelayPorts.add(candidate.port);
    // One candidate that this browser cannot use is no reason to give up on the others.
    await this.connection.addIceCandidate({ candidate: candidate.line, sdpMLineIndex: 0 }).catch(() => undefined);
  }

  async #describe(type: 'offer' | 'answer'): Promise<void> {
    await this.connection.setLocalDescription();
    this.#tell(SIGNAL_KINDS[type] + withoutAddresses(this.connection.localDescription!.sdp));
  }

  #then(step: () => Promise<void>): void {
    this.#steps = this.#steps.then(step).catch(() => this.#events.fail());
  }

  #tell(text: string): void {
    if (this.connection.signalingState !== 'closed') this.#events.signal(text);
  }
}
