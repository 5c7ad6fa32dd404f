// What a peer in the lab can be told to do. The same module runs in Node and in a page.
import { connect, type ConnectOptions, type LinkInfo, type Peer } from 'playmesh';
import { Negotiation } from '../../src/platform/browser/negotiation.js';
import { type Player, scripted, sit, type TallyOptions } from './tally.js';

export const MESSAGE_BYTES = 900;
const MESSAGE_EVERY_MS = 20;

/** Times are from `Date.now`, which all processes in the lab share. */
export interface Traffic {
  sent: number;
  received: number;
  /** Messages that were not the next in order. */
  misplaced: number;
  firstSentAtMs?: number;
  firstReceivedAtMs?: number;
}

let peer: Peer | undefined;
let player: Player | undefined;
let timer: ReturnType<typeof setInterval> | undefined;
let counts: Traffic;
let told: string[] = [];

const { signal } = Negotiation.prototype;
Negotiation.prototype.signal = function (text) {
  told.push(text);
  signal.call(this, text);
};

/** Starts afresh as a new peer, and gives its id. */
export async function join(hub: string, options: ConnectOptions = {}): Promise<string> {
  await leave();
  if (typeof sessionStorage !== 'undefined') sessionStorage.clear();
  counts = { sent: 0, received: 0, misplaced: 0 };
  told = [];
  peer = await connect(hub, options);
  peer.channel('numbers').on('message', ({ data }) => {
    counts.firstReceivedAtMs ??= Date.now();
    if (new DataView(data.buffer, data.byteOffset).getUint32(0) !== counts.received++) counts.misplaced++;
  });
  return peer.id;
}

export async function leave(): Promise<void> {
  stopStream();
  await peer?.close();
  peer = player = undefined;
}

/** Sends numbered, ordered messages until it is stopped. */
export function stream(to: string): void {
  const channel = peer!.channel('numbers');
  const send = (): void => {
    const message = new Uint8Array(MESSAGE_BYTES);
    new DataView(message.buffer).setUint32(0, counts.sent++);
    void channel.send(to, message);
  };
  counts.firstSentAtMs = Date.now();
  send();
  timer = setInterval(send, MESSAGE_EVERY_MS);
}

export function stopStream(): void {
  clearInterval(timer);
}

export const traffic = (): Traffic => counts;
export const links = (): LinkInfo[] => peer!.links();
/** In a page, every WebRTC signal that others have sent it, as it came. */
export const signals = (): string[] => told;

export async function play(script: number, options: TallyOptions = {}): Promise<void> {
  player = await sit(peer!, { input: scripted(script), ...options });
}

/** `sums` has the state after each confirmed tick. */
export function match(): { seat: number; sums: number[]; mishaps: string[] } {
  const { match, runs, confirmed } = player!;
  const mishaps = (['leave', 'desync', 'error'] as const).filter((name) => player!.saw(name).length > 0);
  return { seat: match.seat, sums: runs.sums.slice(0, confirmed.length), mishaps };
}
