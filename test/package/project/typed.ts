// Compiles only if the types of every entry point resolve, and are more precise than `any`.
import { connect, defineGame, openMessages, openRequests, t } from 'playmesh';
import { diagnose } from 'playmesh/doctor';
import { startHub } from 'playmesh/hub';
import { joinMatch } from 'playmesh/match';
import { openMedia } from 'playmesh/media';
import { simulate } from 'playmesh/sim';
import { openSocial } from 'playmesh/social';

const game = defineGame({
  name: 'typed',
  maxPlayers: 2,
  input: { run: t.bool },
  state: { runners: t.table(2, { x: t.f64 }) },
  step: ({ runners }) => runners.spawn(),
});

const hub = await startHub();
const match = await joinMatch(await connect(hub.url), game, { code: 'A', input: () => ({ run: true }) });
export const column: Float64Array = match.state.runners.x;
// @ts-expect-error -- the table has no such column
export const missing = match.state.runners.y;
// @ts-expect-error -- a port is a number
await startHub({ port: '80' });
// @ts-expect-error -- the scenario gives a number
export const time: string = await simulate({ seed: 1, network: { rttMs: 1 } }, async (sim) => sim.nowMs);

const peer = await connect(hub.url);
const isNumber = (value: unknown): value is number => typeof value === 'number';
openMessages(peer, 'score', { validate: isNumber }).on('message', ({ data }) => data.toFixed());
// @ts-expect-error -- the reply is a number
export const reply: string = await openRequests(peer, 'score', { validateReply: isNumber }).request(peer.id, 1);
export const healthy: boolean = (await diagnose(hub.url)).healthy;
(await openMedia(peer, 'voice')).on('track', ({ track }) => track.stop());
const social = await openSocial(peer);
export const rank: number = (await social.ladders.page({ game: 'typed' }))[0]!.rank;
// @ts-expect-error -- a lobby needs a name
await social.lobbies.create({ game: 'typed' });
