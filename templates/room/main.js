// Joins the room with the ?code= in this address, or hosts it if nobody does, and draws it.
import { connect } from 'playmesh';
import { hostRoom, joinRoom } from 'playmesh/room';
import { game, SIGHT } from './game.js';
import { colourOf, controls, disc, eachFrame, say } from './page.js';

const peer = await connect();
const options = { code: new URLSearchParams(location.search).get('code') || 'PLAY', input: controls.read };
const on = (code, open) => (error) => (error.code === code ? open(peer, game, options) : Promise.reject(error));
// Joining comes first, so that a dedicated server hosts if there is one, and no player has the secrets.
const room = await joinRoom(peer, game, options)
  .catch(on('room-not-found', hostRoom))
  .catch(on('code-taken', joinRoom));

let trouble;
room.on('error', ({ message }) => (trouble = message));
if (import.meta.env.DEV) (await import('playmesh/devtools')).openDevtools(room);

eachFrame(() => {
  const { runners, coins } = room.state;
  if (!runners.has(room.seat)) return;
  const own = runners.row(room.seat);
  disc(own.x, own.y, SIGHT, '#38325e');
  // The host has the whole state, and so must hide the coin from itself.
  for (const id of coins.ids())
    if (game.visible(room.state, room.seat, 'coins', id)) disc(coins.x[id], coins.y[id], 8, '#ffc94d');
  for (const seat of runners.ids())
    disc(runners.x[seat], runners.y[seat], seat === room.seat ? 18 : 14, colourOf(seat));
  say(trouble ?? `Players: ${runners.count}. Your coins: ${own.coins}.`);
});
