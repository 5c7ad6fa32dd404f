// The wallet, and the shop's one shelf.
import { randomCode } from '../../shared/codes.js';
import { button, element } from '../../shared/dom.js';
import { Jellies } from '../../shared/draw/jelly.js';
import { bodyAt } from '../rules/movement.js';
import type { Club } from './club.js';
import { HAT, REWARDS } from './goods.js';
import { setWearing, wearsHat } from './hat.js';
import { heading, hint, item, list } from './widgets.js';

const PORTRAIT_PX = 192;

export function showShop(club: Club): Node[] {
  const { social } = club;
  // The same for a second press, which then buys nothing more.
  const key = `${Date.now()} ${randomCode()}`;
  const shelf = club.live(['wallet'], async () => {
    const [{ balances, inventory }, offers, isWorn] = await Promise.all([
      social.wallet.get(),
      social.shop.list(),
      wearsHat(social),
    ]);
    const offer = offers.find(({ sku }) => sku === HAT);
    const buy = button('Buy', () => club.attempt(() => social.shop.buy({ sku: HAT, key })));
    const wear = button(isWorn ? 'Take off' : 'Wear', () => club.attempt(() => setWearing(social, !isWorn)));
    const items = inventory[HAT]
      ? [item(offer?.name ?? HAT, isWorn ? "You wear it in the club's races" : 'Yours', wear)]
      : offer?.price
        ? [item(offer.name, `${offer.price.coins!} coins`, buy)]
        : [];
    return [heading(`You have ${balances.coins ?? 0} coins`), list(items, 'This hub sells no hat.')];
  });
  const earnings = `Signing up earns ${REWARDS.signUp.coins} coins, and a ranked win ${REWARDS.win.coins}.`;
  return [portrait(), shelf, hint(earnings)];
}

function portrait(): HTMLElement {
  const canvas = element('canvas', {
    width: PORTRAIT_PX,
    height: PORTRAIT_PX,
    role: 'img',
    ariaLabel: 'A jelly in a top hat',
  });
  const brush = canvas.getContext('2d')!;
  brush.scale(PORTRAIT_PX / 1.5, PORTRAIT_PX / 1.5);
  new Jellies().draw(brush, [{ ...bodyAt({ x: 0.75, y: 1.45 }), grounded: true, seat: 0, hasHat: true }], 100, 0);
  return canvas;
}
