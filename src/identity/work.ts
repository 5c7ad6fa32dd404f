// The proof of work that a hub asks of new peers under a flood: Hashcash, over the socket's challenge.
import { sha256 } from '@noble/hashes/sha2.js';
import type { Clock } from '../base/env.js';
import { fromHex } from '../base/hex.js';
import { sleep } from '../base/sleep.js';

/** Some milliseconds' worth, so that a page stays responsive. */
const TRIES_PER_TURN = 4096;

/** Whether SHA-256 of the nonce and the answer begins with that many zero bits. */
export function checkerOf(nonce: string, bits: number): (answer: number) => boolean {
  const input = Uint8Array.of(...fromHex(nonce), 0, 0, 0, 0);
  const view = new DataView(input.buffer);
  return (answer) => {
    view.setUint32(input.length - 4, answer, true);
    const [a, b, c] = sha256(input);
    return ((a! << 16) | (b! << 8) | c!) >> (24 - bits) === 0;
  };
}

/** Undefined if the answer stopped being wanted. */
export async function work(
  clock: Clock,
  nonce: string,
  bits: number,
  isWanted: () => boolean,
): Promise<number | undefined> {
  const holds = checkerOf(nonce, bits);
  for (let answer = 0; isWanted(); await sleep(clock, 0)) {
    for (const end = answer + TRIES_PER_TURN; answer < end; answer++) if (holds(answer)) return answer;
  }
  return undefined;
}
