// Asking a key's holders what they have, and judging between entries that cannot both stand.
import type { PeerId } from '../../peer/types.js';
import { covers, outranks, type Signed } from '../entry.js';
import type { Parts } from '../parts.js';
import { type Council, PREPARE, type Register } from './protocol.js';

export interface Testimony {
  readonly peer: PeerId;
  readonly isGranted: boolean;
  readonly isSeasoned: boolean;
  readonly register: Register | undefined;
  readonly entry: Signed | undefined;
}

export function majorityOf(peers: readonly unknown[]): number {
  return (peers.length >> 1) + 1;
}

/** Resolves to the answers so far, as soon as they are enough or no more can come. */
export function poll<Answer>(
  peers: readonly PeerId[],
  ask: (peer: PeerId) => Promise<Answer | undefined>,
  isEnough: (answers: Answer[]) => boolean = () => false,
): Promise<Answer[]> {
  return new Promise((resolve) => {
    const answers: Answer[] = [];
    let waiting = peers.length;
    if (waiting === 0) resolve(answers);
    for (const peer of peers) {
      void ask(peer).then((answer) => {
        if (answer !== undefined) answers.push(answer);
        if (--waiting === 0 || isEnough(answers)) resolve([...answers]);
      });
    }
  });
}

/**
 * Whether these answers, of all who were asked, would have shown a key that exists. Newcomers have nothing yet, so most
 * must be seasoned, or else everyone must have answered and one be seasoned.
 */
export function isConclusive(answers: readonly { isSeasoned: boolean }[], asked: readonly PeerId[]): boolean {
  const seasoned = answers.filter(({ isSeasoned }) => isSeasoned).length;
  return seasoned >= majorityOf(asked) || (seasoned > 0 && answers.length >= asked.length);
}

/** Without a ballot, it only asks. An answer with a forged entry is no answer. */
export async function hear(
  { exchange, vault, notary }: Parts,
  peer: PeerId,
  key: string,
  { epoch, ballot }: Pick<Council, 'epoch'> & { ballot: number } = { epoch: 0, ballot: 0 },
): Promise<Testimony | undefined> {
  const own = vault.records.get(key)?.entry;
  const reply = await exchange.ask(peer, PREPARE, { key, epoch, ballot, have: own?.id });
  if (!reply) return undefined;
  const { isGranted, isSeasoned, register, parcel } = reply;
  const entry = parcel?.id === own?.id ? own : parcel?.entry;
  if (entry?.id !== parcel?.id || (register && register.epoch > 0 && !entry)) return undefined;
  if (entry && entry !== own && !(await notary.isAuthentic(entry, key, peer))) return undefined;
  return { peer, isGranted, isSeasoned, register, entry };
}

/**
 * Whether anyone could have made `challenger` up: under another owner's name, or by skipping the game's rule. Otherwise
 * its signature is all the proof that it needs.
 */
export function needsWitnesses({ settings }: Parts, challenger: Signed, incumbent: Signed): boolean {
  return challenger.owner !== incumbent.owner || settings.validate !== undefined;
}

/** The side with more holders wins, where the entries alone cannot be believed. */
export function hasMoreWitnesses(challenger: Signed, incumbent: Signed, witnesses: readonly Testimony[]): boolean {
  let lead = 0;
  for (const { entry, register } of witnesses) {
    if (!entry || register?.epoch === 0) continue;
    if (entry.owner === incumbent.owner && covers(incumbent, entry)) lead--;
    else if (entry.owner === challenger.owner && (covers(challenger, entry) || covers(entry, challenger))) lead++;
  }
  return lead === 0 ? outranks(challenger, incumbent) : lead > 0;
}
