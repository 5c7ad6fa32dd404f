// The rule for playing again, the same in every game: all who are present must ask.
import type { StepContext } from 'playmesh';

export interface Players {
  row(seat: number): { wantsRematch: boolean };
}

/** Call it on each tick after a game. A seat asks with the command 'rematch', or in the game's own way. */
export function agreeOnRematch(
  players: Players,
  { seats, away, commands }: StepContext,
  asks: (seat: number) => boolean,
): boolean {
  const present = seats.filter((seat) => !away.includes(seat));
  for (const seat of present) {
    const clicked = commands.some((command) => command.seat === seat && command.name === 'rematch');
    if (clicked || asks(seat)) players.row(seat).wantsRematch = true;
  }
  if (present.length === 0 || present.some((seat) => !players.row(seat).wantsRematch)) return false;
  for (const seat of seats) players.row(seat).wantsRematch = false;
  return true;
}
