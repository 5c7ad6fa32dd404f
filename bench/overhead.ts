// What encryption adds to a packet, and that it leaves a match's packets on WebRTC as they were.
import { type SimPeerOptions, simulate } from 'playmesh/sim';
import { portableCipherOf } from '../src/identity/portable-cipher.js';
import { PACKETS, Seal } from '../src/peer/seal.js';
import { inputBytes } from './input-bytes.js';
import { quantile } from './support/measure.js';
import type { Report, Setting } from './support/report.js';

const TARGET_BYTES = 26;
const MESSAGES = 20_000;
/** What tells a link's datagrams from STUN and from punching on a real UDP socket. */
const UDP_MARK_BYTES = 1;

/** The usual size of the packet of one small message. The largest would be one that carries an ack as well. */
function packetBytes(direct: SimPeerOptions['direct']): Promise<number> {
  return simulate({ seed: 1, network: { rttMs: 100 }, realCrypto: true }, async (sim) => {
    const [a, b] = [await sim.connect({ direct }), await sim.connect({ direct })];
    let arrived = 0;
    b.channel('data', { delivery: 'unreliable' }).on('message', () => arrived++);
    const channel = a.channel('data', { delivery: 'unreliable' });
    const sizes: number[] = [];
    for (let count = 0; count < MESSAGES; count++) {
      const { bytesSent } = sim.traffic(a);
      void channel.send(b.id, new Uint8Array(20));
      await sim.sleep(16);
      sizes.push(sim.traffic(a).bytesSent - bytesSent);
    }
    if (arrived < 0.99 * MESSAGES || a.links()[0]?.path !== 'direct') throw new Error('The direct path did not work.');
    return quantile(sizes, 0.5);
  });
}

function mostAddedBytes(): number {
  const cipher = portableCipherOf(new Uint8Array(32));
  const seal = new Seal({ sending: cipher, receiving: cipher }, 2 ** 52 - 2);
  return seal.close(new Uint8Array(), PACKETS).length;
}

export async function overhead(setting: Setting): Promise<Report> {
  const addedBytes = (await packetBytes('udp')) - (await packetBytes(true));
  const inputs = await inputBytes(setting);
  const figure = { unit: 'bytes', atMost: TARGET_BYTES };
  return {
    figures: [
      { name: 'added on UDP, in five minutes of play', value: addedBytes + UDP_MARK_BYTES, ...figure },
      { name: 'added on UDP, at the last counter', value: mostAddedBytes() + UDP_MARK_BYTES, ...figure },
      ...inputs.figures.filter(({ atMost }) => atMost).map((each) => ({ ...each, name: `on WebRTC, ${each.name}` })),
    ],
    notes: [
      'The same messages are sent over simulated UDP, which is sealed, and WebRTC, which is not.',
      ...inputs.notes,
    ],
  };
}
