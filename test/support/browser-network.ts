// A private network for browser tests. Chromium dials WebRTC only where there is an interface and a default route.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';

export interface Network {
  /** This network's own non-loopback address. Undefined where namespaces are unavailable and the machine's is used. */
  address: string | undefined;
  /** The words that go before a command to run it inside. */
  prefix: string[];
  remove(): void;
}

const ADDRESS = '10.77.0.1';

const ip = (words: string) => execFileSync('ip', words.split(' '), { stdio: 'pipe' });

export function createNetwork(): Network {
  const name = `playmesh-${randomBytes(4).toString('hex')}`;
  const machine = { address: undefined, prefix: [], remove() {} };
  const remove = () => void ip(`netns delete ${name}`);
  try {
    ip(`netns add ${name}`);
  } catch {
    return machine;
  }
  try {
    // Both ends of the pair stay inside, so no packet can leave.
    ip(`-n ${name} link add v0 type veth peer name v1`);
    ip(`-n ${name} address add ${ADDRESS}/24 dev v0`);
    for (const device of ['lo', 'v0', 'v1']) ip(`-n ${name} link set ${device} up`);
    ip(`-n ${name} route add default dev v0`);
    ip(`netns exec ${name} true`);
  } catch {
    remove();
    return machine;
  }
  return { address: ADDRESS, prefix: ['ip', 'netns', 'exec', name], remove };
}
