// What the hub sends when a crowd fetches a mod together, and what an update downloads.
import { createCipheriv } from 'node:crypto';
import { connect } from 'playmesh';
import { openSocial, type Social } from 'playmesh/social';
import { Random } from '../src/base/random.js';
import { startBalancer } from '../test/support/servers.js';
import { Workshop } from './support/hubs.js';
import type { Report, Setting } from './support/report.js';

const BYTES = 20_000_000;
const EDITS = 10;
const UPDATES = 5;
const PATH = 'world.bin';

function noise(bytes: number, seed: number): Buffer {
  return createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(bytes));
}

/** Ten changes of 1% in all. Odd versions only insert, which is dearer; even ones delete as well. */
function edited(file: Buffer, version: number): Buffer {
  const random = new Random().seed(version);
  const bytes = BYTES / 100 / EDITS;
  for (let edit = 0; edit < EDITS; edit++) {
    const at = random.below(file.length - bytes);
    const inserts = version % 2 === 1 || edit % 2 === 0;
    file = Buffer.concat([
      file.subarray(0, at),
      noise(inserts ? bytes : 0, version * EDITS + edit),
      file.subarray(inserts ? at : at + bytes),
    ]);
  }
  return file;
}

async function fetchChecked({ mods }: Social, version: string, expected: Buffer): Promise<void> {
  const [mod] = await mods.fetch({ world: version });
  if (!expected.equals(mod!.files.get(PATH)!)) throw new Error('A peer got other bytes than were published.');
}

export function mods({ peers: count = 50, progress }: Setting): Promise<Report> {
  return Workshop.run(async (workshop) => {
    const { url } = await workshop.hub(['--data-dir', workshop.folder()]);
    // All that the hub sends passes here: answers, the tracker's messages and whatever it relays.
    const meter = workshop.keep(await startBalancer([url]));
    const publisher = await openSocial(workshop.keep(await connect(url)));
    await publisher.accounts.signUp({ name: 'publisher', password: 'a benchmark' });
    let file = noise(BYTES, 0);
    await publisher.mods.publish({ name: 'world', version: '1.0.0', files: { [PATH]: file } });

    const peers = await Promise.all(Array.from({ length: count }, async () => workshop.keep(await connect(meter.url))));
    const players = await Promise.all(peers.map((peer) => openSocial(peer)));
    const [bytesBefore, startMs] = [meter.bytesFromHubs, performance.now()];
    let done = 0;
    await Promise.all(
      players.map((player) => fetchChecked(player, '1.0.0', file).then(() => progress('fetching', ++done, count))),
    );
    const [copies, seconds] = [(meter.bytesFromHubs - bytesBefore) / BYTES, (performance.now() - startMs) / 1000];

    // With the others gone, whatever the last one downloads comes from the hub.
    await Promise.all(peers.slice(1).map((peer) => peer.close()));
    const shares: number[] = [];
    for (let version = 1; version <= UPDATES; version++) {
      file = edited(file, version);
      await publisher.mods.publish({ name: 'world', version: `1.${version}.0`, files: { [PATH]: file } });
      const before = meter.bytesFromHubs;
      await fetchChecked(players[0]!, `1.${version}.0`, file);
      shares.push((100 * (meter.bytesFromHubs - before)) / BYTES);
    }
    return {
      figures: [
        { name: 'sent by the hub', value: copies, unit: 'copies', atMost: 1.5 },
        { name: 'until all have it', value: seconds, unit: 's' },
        { name: `the largest of ${UPDATES} updates`, value: Math.max(...shares), unit: '%', atMost: 3 },
      ],
      notes: [
        `${count} peers on real sockets, all in one process. Bytes are counted on the hub's TCP connections, with manifests and headers.`,
      ],
    };
  });
}
