// The ledger, the shop, trades, payments and statements.
import Papa from 'papaparse';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { until } from '../support/loopback.js';
import { onBothDatabases, rawRoutes, refused } from './support.js';

const paymentSecret = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
const shop = [
  { sku: 'hat', name: '=A hat', price: { coins: 30 }, grants: { hat: 1 }, unique: true },
  { sku: 'purse', name: 'A purse', grants: { coins: 100 } },
  { sku: 'club', name: 'The club' },
];
const BALANCED = { unbalancedTransfers: 0, wrongBalances: 0 };
const coinsOf = async ({ wallet }) => (await wallet.get()).balances.coins;
const ordersOf = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, at) => ordersOf(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

function sendEvent(url, type, data, { secret = paymentSecret, sentAt = new Date(), atMs = Date.now() } = {}) {
  const body = JSON.stringify({ type, timestamp: new Date(atMs).toISOString(), data });
  const signature = new Webhook(secret).sign('id', sentAt, body);
  const headers = {
    'webhook-id': 'id',
    'webhook-timestamp': String(Math.floor(sentAt / 1000)),
    'webhook-signature': signature,
  };
  return rawRoutes(url)('/webhooks/payments', body, headers);
}

onBothDatabases((open) => {
  test('a purchase happens once for its key, and never without the money', async () => {
    const { guest, admin } = await open({ shop });
    const ada = await guest();
    await refused(ada.shop.buy({ sku: 'hat', key: 'a' }), 'insufficient-funds');
    await admin.grant({ account: ada.id, goods: { coins: 70 }, key: 'a' });
    const receipts = await Promise.all([1, 2, 3, 4].map(() => ada.shop.buy({ sku: 'hat', key: 'a' })));
    expect(receipts.filter(({ repeated }) => !repeated)).toHaveLength(1);
    await refused(ada.shop.buy({ sku: 'hat', key: 'b' }), 'conflict');
    await refused(ada.shop.buy({ sku: 'purse', key: 'a' }), 'key-reused');
    await refused(ada.shop.buy({ sku: 'purse', key: 'c' }), 'conflict');
    expect(await ada.wallet.get()).toEqual({ balances: { coins: 40 }, inventory: { hat: 1 }, subscriptions: [] });
    await until(() => expect(ada.saw('wallet')).toHaveLength(2));
    expect(await admin.audit()).toEqual({ transfers: 2, ...BALANCED });
  });

  test('of many gifts and trades at once, only those that are covered happen, each whole', async () => {
    const { members, admin, backend } = await open();
    const [ada, bob, cy] = await members('Ada', 'Bob', 'Cy');
    await admin.grant({ account: ada.id, goods: { coins: 50, sword: 1 }, key: 'a' });
    const gifts = await Promise.allSettled(
      Array.from({ length: 20 }, (_, key) =>
        ada.wallet.give({ account: [bob, cy][key % 2].id, goods: { coins: 7 }, key: `${key}` }),
      ),
    );
    expect(gifts.filter(({ status }) => status === 'fulfilled')).toHaveLength(7);
    expect([await coinsOf(ada), (await coinsOf(bob)) + (await coinsOf(cy))]).toEqual([1, 49]);
    for (const goods of [{ coins: -1 }, { coins: 0.5 }, { coins: 1e16 }])
      await refused(ada.wallet.give({ account: bob.id, goods, key: 'x' }), 'bad-request');

    for (const { id } of [bob, cy]) await admin.grant({ account: id, goods: { gem: 2 }, key: id });
    const offers = await Promise.all(
      [bob, cy].map(({ id }) => ada.trades.propose({ account: id, gives: { sword: 1 }, takes: { gem: 2 }, key: id })),
    );
    await refused(ada.trades.accept({ trade: offers[0].id }), 'forbidden');
    await refused(cy.trades.accept({ trade: offers[0].id }), 'not-found');
    await Promise.allSettled([bob, cy, bob, cy].map(({ trades }, at) => trades.accept({ trade: offers[at % 2].id })));
    const inventories = await Promise.all(
      [ada, bob, cy].map(async ({ wallet }) => JSON.stringify((await wallet.get()).inventory)),
    );
    expect([inventories[0], ...inventories.slice(1).sort()]).toEqual(['{"gem":2}', '{"gem":2}', '{"sword":1}']);
    const [left] = await ada.trades.list();
    expect(await ada.trades.cancel({ trade: left.id })).toMatchObject({ state: 'cancelled' });
    expect(await admin.audit()).toEqual({ transfers: 11, ...BALANCED });

    await backend.transact(({ db }) =>
      db.updateTable('postings').set({ amount: 3 }).where('holder', '=', ada.id).where('asset', '=', 'gem').execute(),
    );
    expect(await admin.audit()).toMatchObject({ unbalancedTransfers: 1, wrongBalances: 1 });
  });

  test('a forged or stale webhook moves nothing, and repeats and any order end the same', async () => {
    const { guest, admin, url } = await open({ shop, paymentSecret });
    const ada = await guest();
    const paid = (payment) => ({ payment, account: ada.id, sku: 'purse', amount: 499, currency: 'eur' });
    for (const how of [
      { secret: Buffer.alloc(24, 8).toString('base64') },
      { sentAt: new Date(Date.now() - 3_600_000) },
    ]) {
      expect(await sendEvent(url, 'payment.succeeded', paid('forged'), how)).toMatchObject({ status: 401 });
    }
    expect(await rawRoutes(url)('/webhooks/payments', { type: 'payment.succeeded', data: paid('x') })).toMatchObject({
      status: 401,
    });
    expect(await sendEvent(url, 'payment.succeeded', { ...paid('x'), amount: -1 })).toMatchObject({
      status: 400,
      error: { field: 'data.amount' },
    });
    expect(await sendEvent(url, 'invoice.printed', {})).toEqual({ status: 200, isKnown: false });
    for (const [number, order] of ordersOf(['succeeded', 'succeeded', 'refunded']).entries()) {
      for (const type of order)
        expect(await sendEvent(url, `payment.${type}`, paid(`p${number}`))).toMatchObject({ status: 200 });
      expect(await coinsOf(ada)).toBe(0);
    }

    await Promise.all([1, 2, 3].map(() => sendEvent(url, 'payment.succeeded', paid('kept'))));
    await ada.shop.buy({ sku: 'hat', key: 'a' });
    expect(await coinsOf(ada)).toBe(70);
    await sendEvent(url, 'payment.refunded', { payment: 'kept' });
    expect(await coinsOf(ada)).toBe(-30);
    expect(await admin.audit()).toMatchObject(BALANCED);
    const revenue = Papa.parse(await admin.ledger(), { header: true }).data.filter(
      ({ holder }) => holder === 'house:revenue',
    );
    expect([revenue.length, revenue.reduce((sum, { amount }) => sum + Number(amount), 0)]).toEqual([14, 0]);
  });

  test('a subscription lasts as its payments and cancellations say, in whatever order they come', async () => {
    const { guest, url } = await open({ shop, paymentSecret });
    const [now, day] = [Date.now(), 86_400_000];
    for (const order of ordersOf([0, 1, 2])) {
      const { id: account, wallet } = await guest();
      const period = (name, days) => ({
        payment: account + name,
        account,
        sku: 'club',
        amount: 300,
        currency: 'USD',
        paidUntilMs: now + days * day,
      });
      const events = [
        ['payment.succeeded', period('year', 365), { atMs: now - 3000 }],
        ['subscription.cancelled', { account, sku: 'club', endsAtMs: now + day }, { atMs: now - 2000 }],
        ['payment.succeeded', period('month', 30), { atMs: now - 1000 }],
      ];
      for (const at of order) await sendEvent(url, ...events[at]);
      expect((await wallet.get()).subscriptions).toEqual([{ sku: 'club', untilMs: now + 30 * day }]);
      await sendEvent(url, 'payment.refunded', { payment: `${account}month` });
      expect((await wallet.get()).subscriptions).toEqual([{ sku: 'club', untilMs: now + day }]);
    }
  });

  test('in statements and usage, no text is a formula and amounts stay numbers', async () => {
    const { member, admin } = await open({ shop });
    const ada = await member('=HYPERLINK("x","y")');
    await admin.grant({ account: ada.id, goods: { coins: 40 }, key: 'a', memo: '@sum,\n+1' });
    await ada.shop.buy({ sku: 'hat', key: 'a' });
    const rowsOf = (csv) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
    expect(
      rowsOf(await ada.wallet.statement())
        .map(({ memo, name, amount }) => `${amount} ${memo} ${name}`)
        .sort(),
    ).toEqual([
      `-30 '=A hat '=HYPERLINK("x","y")`,
      `1 '=A hat '=HYPERLINK("x","y")`,
      `40 '@sum,\n+1 '=HYPERLINK("x","y")`,
    ]);
    expect(rowsOf(await ada.wallet.statement({ toMs: 1 }))).toEqual([]);
    expect(rowsOf(await admin.usage())).toMatchObject([{ name: `'=HYPERLINK("x","y")`, requests: '4' }]);
  });
});
