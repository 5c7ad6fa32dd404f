// `openSocial`: the hub's backend for one peer.
import { checkOption } from '../base/check.js';
import type { Disk } from '../base/disk.js';
import { Listeners } from '../base/emitter.js';
import type { Env } from '../base/env.js';
import { PlaymeshError } from '../base/errors.js';
import { coreOf } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { type Caller, clientOf, type Web } from './client.js';
import { SOCIAL_SERVICE } from './events.js';
import { SocialLine } from './line.js';
import { ModLibrary } from './mods/library.js';
import { Ranking } from './ranking.js';
import type { Social, SocialEvents, SocialOptions } from './types.js';

export interface SocialHost {
  readonly web: Web;
  /** For a peer whose Env has no disks of its own. */
  readonly openDisk: (env: Env, name: string) => Promise<Disk>;
}

/** After these, this device has another account, and so other news. */
const SWITCHES = [
  'accounts/signIn',
  'accounts/signOut',
  'accounts/finishOpenId',
  'accounts/revokeDevice',
  'accounts/redeemKey',
];

export async function openSocialOn(host: SocialHost, peer: Peer, options: SocialOptions): Promise<Social> {
  const core = coreOf(peer);
  checkOption.object('The options of openSocial', options, ['sharesMods', 'signal']);
  const { sharesMods = true, signal } = options;
  checkOption.oneOf('sharesMods', sharesMods, [true, false]);
  checkOption.signal('signal', signal);
  core.assertOpen();
  if (core.engagements.has(SOCIAL_SERVICE)) {
    throw new PlaymeshError(
      'already-joined',
      'This peer has a `social` already. Share that object, or close it first.',
    );
  }
  core.engagements.add(SOCIAL_SERVICE);

  const listeners = new Listeners<SocialEvents>((error) => core.report(error));
  const rankings = new Map<string, { ranking: Ranking; verdict: ReturnType<Ranking['run']> }>();
  // A timer, so that no event comes before the `await` of the request that caused it, or of this function.
  const emit: typeof listeners.emit = (name, event) =>
    void core.env.after(0, () => line.signal.aborted || listeners.emit(name, event));
  const line: SocialLine = new SocialLine(core, host.web, {
    news(news) {
      if (news.name === 'verdict') rankings.get(news.event.match)?.ranking.stir();
      emit(news.name, news.event);
    },
    reconnected() {
      for (const { ranking } of rankings.values()) ranking.stir();
      emit('reconnect', undefined);
    },
  });
  const openDisk = (name: string): Promise<Disk> => core.env.openDisk?.(name) ?? host.openDisk(core.env, name);
  const library = new ModLibrary(line, openDisk, sharesMods);
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => {
    if (closed) return closed;
    forgetPeer();
    core.engagements.delete(SOCIAL_SERVICE);
    line.close();
    return (closed = library.close());
  };
  const forgetPeer = core.beforeClose(close);
  await line.renew(signal).catch(async (error: unknown) => {
    await close();
    throw error;
  });

  const call: Caller = async (route, input) => {
    const output = await line.call(route, input);
    if (SWITCHES.includes(route)) await line.renew().catch(() => undefined);
    return output;
  };
  return {
    on: (name, listener) => listeners.on(name, listener),
    accounts: clientOf('accounts', call),
    friends: clientOf('friends', call),
    clans: clientOf('clans', call),
    lobbies: clientOf('lobbies', call),
    ladders: clientOf('ladders', call),
    reputation: clientOf('reputation', call),
    tournaments: clientOf('tournaments', call),
    wallet: clientOf('wallet', call),
    shop: clientOf('shop', call),
    trades: clientOf('trades', call),
    mods: library.face,
    async rank(match) {
      const ranking = new Ranking(line, match);
      const { id } = ranking;
      if (!rankings.has(id)) rankings.set(id, { ranking, verdict: ranking.run().finally(() => rankings.delete(id)) });
      return rankings.get(id)!.verdict;
    },
    async proveCheating(proof) {
      checkOption.that(proof instanceof Uint8Array, 'The proof', 'the `proof` that findCheating gave', proof);
      await call('reputation/prove', { proof: host.web.base64(proof) });
    },
    close,
  };
}
