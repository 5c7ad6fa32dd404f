// Product keys: issuing a batch, and how many of each are redeemed.
import type { Admin } from '../social.js';
import { button, form, Panel } from './controls.js';
import { download, field, make, row, section, table } from './dom.js';

export function showKeys(admin: Admin): Node[] {
  const panel = new Panel(async () => [
    table(await admin.batches(), 'No keys have been issued.', {
      Batch: ({ batch }) => batch,
      Issued: ({ issued }) => issued,
      Redeemed: ({ redeemed }) => redeemed,
    }),
  ]);
  const issued = make('div', { className: 'panel' });
  const fields = [
    field('Batch', 'batch', { maxLength: 64 }),
    field('Count', 'count', { type: 'number', min: '1', max: '5000', value: '10' }),
  ];
  const issue = form(fields, 'Issue', async (answers) => {
    const batch = answers('batch');
    const value = (await admin.issueKeys({ batch, count: Number(answers('count')) })).join('\n');
    issued.prepend(
      make('p', {}, `Save the keys of “${batch}” now. The hub cannot show them again.`),
      make('textarea', { value, rows: 6, readOnly: true, ariaLabel: `The keys of ${batch}` }),
      row(button('Download', () => download('product-keys.txt', `${value}\n`), `the keys of ${batch}`)),
    );
    return panel.refresh();
  });
  return [section('Issue product keys', issue, issued), section('Batches', panel.root)];
}
