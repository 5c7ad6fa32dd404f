// The rules: find the coin in the dark. The host computes `step`, and tells each player only what `visible` allows.
import { defineGame, t } from 'playmesh';

export const SIGHT = 150;
const [WIDTH, HEIGHT, SPEED, REACH] = [600, 400, 3, 24];
const place = { x: t.real(0, WIDTH, 12), y: t.real(0, HEIGHT, 12) };
const within = (value, max) => Math.max(0, Math.min(max, value));
const distance = (a, b) => Math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));

export const game = defineGame({
  name: 'my-game',
  maxPlayers: 16,
  input: { left: t.bool, right: t.bool, up: t.bool, down: t.bool },
  state: { runners: t.table(16, { ...place, coins: t.u16 }), coins: t.table(1, place) },
  setup({ coins }) {
    Object.assign(coins.row(coins.spawn()), { x: WIDTH - 40, y: HEIGHT / 2 });
  },
  step({ runners, coins }, inputs, { seats, joined, left, random }) {
    for (const seat of left) runners.despawn(seat);
    for (const seat of joined) Object.assign(runners.row(runners.spawn(seat)), { x: 30 * (seat + 1), y: HEIGHT / 2 });
    // A client runs this too, to predict its own moves, but has only the rows that it may see.
    for (const seat of seats.filter((each) => runners.has(each))) {
      const [runner, input] = [runners.row(seat), inputs[seat]];
      runner.x = within(runner.x + SPEED * (Number(input.right) - Number(input.left)), WIDTH);
      runner.y = within(runner.y + SPEED * (Number(input.down) - Number(input.up)), HEIGHT);
      if (!coins.has(0) || distance(runner, coins.row(0)) > REACH) continue;
      runner.coins++;
      Object.assign(coins.row(0), { x: WIDTH * random(), y: HEIGHT * random() });
    }
  },
  visible: ({ runners, coins }, seat, field, id) =>
    field === 'runners' || (runners.has(seat) && distance(runners.row(seat), coins.row(id)) < SIGHT),
});
