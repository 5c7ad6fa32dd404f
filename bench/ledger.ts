// Transfers at once, with repeats, while the hub is killed again and again. The books are then held against the receipts.
import { setTimeout as sleep } from 'node:timers/promises';
import Papa from 'papaparse';
import { connect, PlaymeshError } from 'playmesh';
import { openAdmin, openSocial, type Social } from 'playmesh/social';
import { Random } from '../src/base/random.js';
import { isPassing } from '../src/social/client.js';
import { freePort, startPostgres } from '../test/support/servers.js';
import { ADMIN_TOKEN, inLanes, Workshop } from './support/hubs.js';
import type { Figure, Report, Setting } from './support/report.js';

const PLAYERS = 50;
/** Few enough that many transfers are not covered. */
const COINS = 200;
const IN_FLIGHT = 500;
const KILLS = 10;

async function campaign(
  name: string,
  env: Record<string, string>,
  count: number,
  progress: Setting['progress'],
): Promise<Figure[]> {
  return Workshop.run(async (workshop) => {
    const args = ['--port', String(await freePort()), '--data-dir', workshop.folder(), '--no-stun'];
    let hub = await workshop.hub(args, env);
    const admin = openAdmin(hub.url, ADMIN_TOKEN);
    const players: { id: string; wallet: Social['wallet']; expected: number }[] = [];
    for (let number = 0; number < PLAYERS; number++) {
      const { accounts, wallet } = await openSocial(workshop.keep(await connect(hub.url)));
      const { id } = await accounts.signUp({ name: `player ${number}`, password: 'a benchmark' });
      await admin.grant({ account: id, goods: { coins: COINS }, key: id });
      players.push({ id, wallet, expected: COINS });
    }

    const random = new Random().seed(1);
    const plans = Array.from({ length: count }, () => {
      const from = random.below(PLAYERS);
      return {
        from: players[from]!,
        to: players[(from + 1 + random.below(PLAYERS - 1)) % PLAYERS]!,
        coins: 1 + random.below(100),
        copies: random.below(5) === 0 ? 2 : 1,
      };
    });
    const receipts = new Set<string>();
    let [finished, retries, doubled, kills] = [0, 0, 0, 0];
    const send = async (number: number): Promise<string | undefined> => {
      const { from, to, coins } = plans[number]!;
      for (let tries = 0; ; tries++, retries++, await sleep(100 + random.below(2000))) {
        try {
          return (await from.wallet.give({ account: to.id, goods: { coins }, key: String(number) })).transfer;
        } catch (error) {
          if (error instanceof PlaymeshError && error.code === 'insufficient-funds') return undefined;
          if (!isPassing(error) || tries > 1000) throw error;
        }
      }
    };
    const killing = async (): Promise<void> => {
      for (; kills < KILLS && finished < count; kills++) {
        while (finished < ((kills + 1) * count) / (KILLS + 1)) await sleep(5 + random.below(20));
        await hub.stop('SIGKILL');
        hub = await workshop.hub(args, env);
      }
    };
    const transferring = inLanes(count, IN_FLIGHT, async (number) => {
      const { from, to, coins, copies } = plans[number]!;
      const given = new Set(
        (await Promise.all(Array.from({ length: copies }, () => send(number)))).flatMap((receipt) => receipt ?? []),
      );
      doubled += Math.max(0, given.size - 1);
      for (const receipt of given) receipts.add(receipt);
      if (given.size > 0) [from.expected, to.expected] = [from.expected - coins, to.expected + coins];
      progress(name, ++finished, count);
    });
    await Promise.all([transferring.finally(() => (finished = count)), killing()]);
    await hub.stop('SIGKILL');
    await workshop.hub(args, env);

    const { unbalancedTransfers, wrongBalances } = await admin.audit();
    const postings = Papa.parse<{ transfer: string; kind: string }>(await admin.ledger(), {
      header: true,
      skipEmptyLines: true,
    }).data;
    const booked = new Set(postings.filter(({ kind }) => kind === 'gift').map(({ transfer }) => transfer));
    let astray = 0;
    for (const { wallet, expected } of players)
      astray += Number(expected < 0 || (await wallet.get()).balances.coins !== expected);
    return [
      { name: 'transfers made', value: receipts.size },
      { name: 'refused for lack of funds', value: count - receipts.size },
      { name: 'kills', value: kills, atLeast: 2 },
      { name: 'retries', value: retries },
      { name: 'errors in the books', value: unbalancedTransfers + wrongBalances, atMost: 0 },
      { name: 'wallets overdrawn or unlike their receipts', value: astray, atMost: 0 },
      {
        name: 'made twice, or without a receipt',
        value: doubled + [...booked].filter((id) => !receipts.has(id)).length,
        atMost: 0,
      },
      { name: 'acknowledged and lost', value: [...receipts].filter((id) => !booked.has(id)).length, atMost: 0 },
    ].map((figure) => ({ ...figure, name: `${name}: ${figure.name}`, unit: '' }));
  });
}

export function ledger({ seeds: count = 10_000, progress }: Setting): Promise<Report> {
  return Workshop.run(async (workshop) => {
    const DATABASE_URL = await workshop.keep(await startPostgres({ isDurable: true })).database();
    return {
      figures: [
        ...(await campaign('embedded', {}, count, progress)),
        ...(await campaign('PostgreSQL', { DATABASE_URL }, count, progress)),
      ],
      notes: [
        `${count} transfers among ${PLAYERS} players, ${IN_FLIGHT} in flight at a time. A fifth are sent twice at once.`,
      ],
    };
  });
}
