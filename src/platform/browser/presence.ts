// Tells whether the tab that took a token is still there. It may be wrong about a frozen tab, so nothing must rely on it.
import type { Cancel } from '../../base/env.js';

/** How long a tab may take to answer, where there are no Web Locks. */
const ANSWER_MS = 400;

const nameOf = (token: string): string => `playmesh ${token}`;
/** Plain HTTP has none. */
const locksIfAny = (): LockManager | undefined => (navigator as Partial<Navigator>).locks;

/** Resolves once other tabs can see the token, to a function that withdraws it. */
export function announce(token: string): Promise<Cancel> {
  const locks = locksIfAny();
  if (locks) {
    return new Promise((held, failed) => {
      locks.request(nameOf(token), () => new Promise<void>((release) => held(release))).catch(failed);
    });
  }
  const channel = new BroadcastChannel(nameOf(token));
  channel.onmessage = ({ data }) => data === 'there?' && channel.postMessage('here');
  return Promise.resolve(() => channel.close());
}

export async function isPresent(token: string): Promise<boolean> {
  const locks = locksIfAny();
  if (locks) return (await locks.query()).held?.some(({ name }) => name === nameOf(token)) ?? false;
  const channel = new BroadcastChannel(nameOf(token));
  return new Promise<boolean>((resolve) => {
    channel.onmessage = ({ data }) => data === 'here' && resolve(true);
    channel.postMessage('there?');
    setTimeout(resolve, ANSWER_MS, false);
  }).finally(() => channel.close());
}
