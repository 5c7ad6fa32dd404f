// Joins whoever has the same ?code= in their address, and draws the match.
import { connect } from 'playmesh';
import { joinMatch } from 'playmesh/match';
import { game } from './game.js';
import { colourOf, controls, disc, eachFrame, say } from './page.js';

const match = await joinMatch(await connect(), game, {
  code: new URLSearchParams(location.search).get('code') || 'PLAY',
  lateJoin: true,
  input: controls.read,
  onWaiting: () => say('Waiting for a second player. Open this page again.'),
});
if (import.meta.env.DEV) (await import('playmesh/devtools')).openDevtools(match);

eachFrame(() => {
  const { runners, coin } = match.state;
  disc(coin.x, coin.y, 8, '#ffc94d');
  for (const seat of runners.ids())
    disc(runners.x[seat], runners.y[seat], seat === match.seat ? 18 : 14, colourOf(seat));
  say(`Players: ${runners.count}. Your coins: ${runners.coins[match.seat]}.`);
});
