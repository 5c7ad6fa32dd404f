// The ledger: its newest transfers, the audit, grants, and downloads.
import { toHex } from '../../base/hex.js';
import { DAY_MS } from '../../base/time.js';
import type { Admin, Person } from '../social.js';
import { type Answers, ask, button, form, PAGE_LENGTH, Panel } from './controls.js';
import { choice, dateOf, download, field, make, noted, row, section, table } from './dom.js';

const KEY_BYTES = 16;

export function showLedger(admin: Admin): Node[] {
  let account: string | undefined;
  const panel = new Panel(async () => [
    table(await admin.transfers({ account, limit: PAGE_LENGTH }), 'Nothing has moved.', {
      When: ({ atMs }) => dateOf(atMs),
      What: ({ kind, memo }) => noted(kind, memo),
      Postings: ({ postings }) => make('div', {}, ...postings.map(postingLine)),
    }),
  ]);
  const holder = field("Only this account's id", 'account', { type: 'search', required: false });
  const filter = form([holder], 'Show', (answers) => {
    account = answers('account') || undefined;
    return panel.refresh();
  });
  const hint = make('small', {}, 'To grant goods, find the account under Players.');
  return [auditSection(admin), downloadSection(admin), section('Newest transfers', filter, panel.root, hint)];
}

export function askToGrant(admin: Admin, { id: account, name }: Person): void {
  // One key for the whole question, so that pressing again after a lost answer grants nothing twice.
  const key = toHex(crypto.getRandomValues(new Uint8Array(KEY_BYTES)));
  const fields = [
    field('Amount', 'amount', { type: 'number', min: '1' }),
    field('Currency or item', 'asset', { value: 'coins', autocapitalize: 'none' }),
    field('Memo', 'memo', { required: false, maxLength: 200 }),
  ];
  ask(`Grant goods to ${name}`, fields, 'Grant', async (answers) => {
    const [asset, amount] = [answers('asset'), Number(answers('amount'))];
    await admin.grant({ account, goods: { [asset]: amount }, memo: answers('memo'), key });
    return `${name} got ${amount} ${asset}.`;
  });
}

function postingLine({ holder, asset, amount }: { holder: string; asset: string; amount: number }): Node {
  const change = amount.toLocaleString(undefined, { signDisplay: 'always' });
  return make('p', {}, make('b', {}, `${change} ${asset}`), ` ${holder}`);
}

function auditSection(admin: Admin): Node {
  const finding = make('p', { role: 'status' }, 'It checks every transfer and every balance.');
  const audit = async (): Promise<void> => {
    const { transfers, unbalancedTransfers, wrongBalances } = await admin.audit();
    finding.textContent =
      unbalancedTransfers + wrongBalances === 0
        ? `The books balance. Transfers checked: ${transfers.toLocaleString()}.`
        : `The books do not balance. Faulty transfers: ${unbalancedTransfers}. Wrong balances: ${wrongBalances}.`;
  };
  return section('Audit', finding, row(button('Run the audit', audit)));
}

function downloadSection(admin: Admin): Node {
  const fields = [
    choice('What', 'what', { ledger: 'All postings', usage: 'Usage by day and player' }),
    field('First day (UTC)', 'from', { type: 'date', required: false }),
    field('Last day (UTC)', 'to', { type: 'date', required: false }),
  ];
  const save = async (answers: Answers): Promise<void> => {
    const what = answers('what') as 'ledger' | 'usage';
    const timeOf = (name: string, laterMs: number): number | undefined =>
      answers(name) ? Date.parse(answers(name)) + laterMs : undefined;
    download(`${what}.csv`, await admin[what]({ fromMs: timeOf('from', 0), toMs: timeOf('to', DAY_MS) }));
  };
  return section('Downloads', form(fields, 'Download CSV', save));
}
