// A game's module, as `playmesh serve` is given one.
import { yard } from '../support/rooms.js';

export const game = yard({ maxPlayers: 2 });
export default game;
