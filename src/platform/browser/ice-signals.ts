// WebRTC's signals as short texts: a letter for the kind, then a session description or one candidate.

/** An invitation has no text, and asks the other end to make the offer. */
export const SIGNAL_KINDS = { offer: 'o', answer: 'a', candidate: 'c', invitation: 'i' } as const;

export interface IceCandidate {
  /** Without its related address and its extensions. */
  readonly line: string;
  readonly address: string;
  readonly port: number;
  readonly isRelay: boolean;
}

const CANDIDATE = /candidate:[\w+/]{1,32} 1 udp \d{1,10} ([\w.:-]{1,64}) (\d{1,5}) typ (host|srflx|prflx|relay)\b/i;

/** Undefined unless it is for UDP, as a TURN server's is even when that is reached by TCP. */
export function parseCandidate(text: string): IceCandidate | undefined {
  const [line, address = '', port, type] = CANDIDATE.exec(text) ?? [];
  if (line === undefined) return undefined;
  // The related address would give away what a relay hides. Parsers insist on one, and nothing uses it.
  const related = type === 'host' ? '' : ' raddr 0.0.0.0 rport 0';
  return { line: line + related, address, port: Number(port), isRelay: type === 'relay' };
}

/** Candidates travel on their own, so a description needs no address. */
export function withoutAddresses(sdp: string): string {
  return sdp.replace(/^a=(candidate:|end-of-candidates).*\r?\n/gm, '').replace(/IN IP[46] \S+/g, 'IN IP4 0.0.0.0');
}
