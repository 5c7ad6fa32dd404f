// A host in a tab that draws slowly, where the browser fires one timer for each frame.
import { expect, test, vi } from 'vitest';
import { coreOf } from '../../src/peer/peer.js';
import { hostYard, inRoomSim } from '../support/rooms.js';

test.each([20, 33, 80])('a host whose timers fire only every %i ms keeps the tick rate', (frameMs) =>
  inRoomSim({}, async (sim) => {
    const { peer, room } = await hostYard(await sim.connect());
    const { env } = coreOf(peer);
    const after = env.after.bind(env);
    vi.spyOn(env, 'after').mockImplementation((delayMs, run) => after(Math.max(delayMs, frameMs), run));
    const { ticks } = room;
    await sim.sleep(10_000);
    expect(room.ticks - ticks).toBeGreaterThan(590);
  }),
);
