// A ranked game that is over at once: the first to press for twenty ticks wins. With `settings`, it misbehaves at the end.
import { isMainThread } from 'node:worker_threads';
import { defineGame, t } from 'playmesh';

export const duel = defineGame({
  name: 'duel',
  maxPlayers: 4,
  input: { press: t.bool },
  state: { runners: t.table(4, { steps: t.u16 }) },
  step({ runners }, inputs, context) {
    for (const seat of context.joined) runners.spawn(seat);
    for (const seat of context.seats) {
      if (!inputs[seat]!.press || ++runners.row(seat).steps < 20) continue;
      const hoard = [];
      while (context.settings === 'hang' && !isMainThread);
      while (context.settings === 'hoard' && !isMainThread) hoard.push(new Array<number>(100_000).fill(seat));
      return context.end({ winner: seat });
    }
  },
});
