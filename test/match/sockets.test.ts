// Matches between Node peers, with a real hub on loopback.
import { expect, test, vi } from 'vitest';
import { testHub, testPeer } from '../support/loopback.js';
import { scripted, sit, watch } from '../support/tally.js';

const until = (holds) => vi.waitUntil(holds, { timeout: 40_000, interval: 20 });

test.each([{ sync: 'rollback' }, { sync: 'lockstep', commitReveal: true }, { sync: 'bucket' }])(
  'under %o, a late joiner and a spectator come, a founder leaves, and all agree',
  async (rules) => {
    const hub = await testHub();
    const join = async (player) => sit(await testPeer(hub.url), { ...rules, lateJoin: true, input: scripted(player) });
    const [leaver, founder] = await Promise.all([join(0), join(1)]);
    await until(() => founder.match.confirmedTicks > 10);
    const [late, spectator] = await Promise.all([join(2), watch(await testPeer(hub.url))]);
    late.match.command('hello');
    await leaver.match.leave();
    await until(() => founder.saw('leave').length > 0 && founder.runs.commands.flat().length > 0);

    const group = [founder, late, spectator];
    const sharedTick = () => Math.min(...group.map(({ confirmed }) => confirmed.length)) - 1;
    const after = founder.match.ticks;
    await until(() => sharedTick() > after && group.every(({ confirmed }) => confirmed[sharedTick()]));
    const tick = sharedTick();
    expect(group.map(({ runs }) => runs.sums[tick])).toEqual(group.map(() => founder.runs.sums[tick]));
    expect(spectator.match.roster.map(({ peer }) => peer).sort()).toEqual([founder.peer.id, late.peer.id].sort());
    expect(group.flatMap(({ saw }) => [...saw('desync'), ...saw('error')])).toEqual([]);
  },
);
