// The hat. Owning it is in the hub's ledger, and wearing it is in the account's progress, so both follow the player.
import type { Social } from 'playmesh/social';
import { HAT } from './goods.js';

export async function wearsHat({ wallet, accounts }: Social): Promise<boolean> {
  const [{ inventory }, { data }] = await Promise.all([wallet.get(), accounts.progress()]);
  return Boolean(inventory[HAT]) && (data as { wears?: unknown } | null)?.wears === HAT;
}

export function setWearing({ accounts }: Social, isWorn: boolean): Promise<unknown> {
  return accounts.saveProgress({ data: { wears: isWorn ? HAT : null } });
}
