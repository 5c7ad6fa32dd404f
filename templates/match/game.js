// The rules: run to the coin. Every player computes `step` from the same inputs, so it may use nothing else.
import { defineGame, t } from 'playmesh';

const [WIDTH, HEIGHT, SPEED, REACH] = [600, 400, 3, 24];
const within = (value, max) => Math.max(0, Math.min(max, value));

export const game = defineGame({
  name: 'my-game',
  maxPlayers: 4,
  input: { left: t.bool, right: t.bool, up: t.bool, down: t.bool },
  state: {
    runners: t.table(4, { x: t.f64, y: t.f64, coins: t.u16 }),
    coin: t.plain(() => ({ x: WIDTH / 2, y: HEIGHT / 4 })),
  },
  step({ runners, coin }, inputs, { seats, joined, left, random }) {
    for (const seat of left) runners.despawn(seat);
    for (const seat of joined) Object.assign(runners.row(runners.spawn(seat)), { x: 120 * (seat + 1), y: HEIGHT / 2 });
    for (const seat of seats) {
      const [runner, input] = [runners.row(seat), inputs[seat]];
      runner.x = within(runner.x + SPEED * (Number(input.right) - Number(input.left)), WIDTH);
      runner.y = within(runner.y + SPEED * (Number(input.down) - Number(input.up)), HEIGHT);
      if (Math.abs(runner.x - coin.x) > REACH || Math.abs(runner.y - coin.y) > REACH) continue;
      runner.coins++;
      coin.x = WIDTH * random();
      coin.y = HEIGHT * random();
    }
  },
});
