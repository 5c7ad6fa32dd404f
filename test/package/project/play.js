// Two Node peers play through a real hub and print how each match ended. The process must then exit by itself.
import { connect, defineGame, t } from 'playmesh';
import { startHub } from 'playmesh/hub';
import { joinMatch } from 'playmesh/match';

const race = defineGame({
  name: 'race',
  maxPlayers: 2,
  input: { speed: t.int(0, 3) },
  state: { runners: t.table(2, { x: t.f64 }) },
  step({ runners }, inputs, { seats, joined, tick, end }) {
    for (const seat of joined) runners.spawn(seat);
    for (const seat of seats) runners.row(seat).x += inputs[seat].speed;
    if (tick === 30) end([...runners.x]);
  },
});

const hub = await startHub({ port: 0 });
const results = await Promise.all(
  [1, 3].map(async (speed) => {
    const peer = await connect(hub.url);
    const match = await joinMatch(peer, race, { code: 'ABCD', input: () => ({ speed }) });
    const { result } = await new Promise((resolve) => match.on('end', resolve));
    await peer.close();
    return result;
  }),
);
await hub.close();
console.log(JSON.stringify(results));
