// Statements and usage as CSV.
import Papa from 'papaparse';
import type { Work } from '../context.js';
import { Refusal } from '../refusal.js';

const MAX_LINES = 50_000;

interface Period {
  readonly fromMs: number;
  readonly toMs: number;
}

function csvOf(fields: string[], data: unknown[][]): string {
  if (data.length > MAX_LINES)
    throw new Refusal('limit-reached', `That is over ${MAX_LINES} lines. Ask for a shorter period.`, 'toMs');
  // Text that a spreadsheet would run gets an apostrophe. Numbers are left alone, so that amounts can be negative.
  return `${Papa.unparse([fields, ...data], { escapeFormulae: /^\s*[=+\-@]|^[\t\r]/ })}\r\n`;
}

/** Without a holder, everyone's. */
export async function statementOf({ db }: Work, { fromMs, toMs }: Period, holder?: string): Promise<string> {
  const rows = await db
    .selectFrom('postings')
    .innerJoin('transfers', 'transfers.id', 'postings.transfer')
    .leftJoin('accounts', 'accounts.id', 'postings.holder')
    .select(['postings.atMs', 'transfer', 'kind', 'memo', 'holder', 'name', 'asset', 'amount'])
    .where('postings.atMs', '>=', fromMs)
    .where('postings.atMs', '<', toMs)
    .$if(holder !== undefined, (query) => query.where('holder', '=', holder!))
    .orderBy('postings.atMs')
    .orderBy('transfer')
    .limit(MAX_LINES + 1)
    .execute();
  return csvOf(
    ['time', 'transfer', 'kind', 'memo', 'holder', 'name', 'asset', 'amount'],
    rows.map((row) => [
      new Date(row.atMs).toISOString(),
      row.transfer,
      row.kind,
      row.memo,
      row.holder,
      row.name,
      row.asset,
      row.amount,
    ]),
  );
}

export async function usageOf({ db }: Work, { fromMs, toMs }: Period): Promise<string> {
  const rows = await db
    .selectFrom('usage')
    .leftJoin('devices', 'devices.player', 'usage.player')
    .leftJoin('accounts', 'accounts.id', 'devices.account')
    .select(['dayMs', 'usage.player', 'account', 'name', 'requests', 'relayedBytes'])
    .where('dayMs', '>=', fromMs)
    .where('dayMs', '<', toMs)
    .orderBy('dayMs')
    .orderBy('usage.player')
    .limit(MAX_LINES + 1)
    .execute();
  return csvOf(
    ['day', 'player', 'account', 'name', 'requests', 'relayed bytes'],
    rows.map((row) => [
      new Date(row.dayMs).toISOString().slice(0, 10),
      row.player,
      row.account,
      row.name,
      row.requests,
      row.relayedBytes,
    ]),
  );
}
