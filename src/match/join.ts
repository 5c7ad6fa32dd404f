// `joinMatch` and `watchMatch`: from a code to a running match.
import { onAbort } from '../base/abort.js';
import { checkOption } from '../base/check.js';
import { PlaymeshError } from '../base/errors.js';
import { defineGame, termsOf } from '../game/define.js';
import type { Fields, Game, Scalars } from '../game/types.js';
import { coreOf, type PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import { MAX_PROFILE_BYTES, MAX_SETTINGS_BYTES } from '../wire/hub-protocol.js';
import { encodeWithin } from '../wire/within.js';
import type { Application } from './code-hold.js';
import { hasDoor } from './door.js';
import { gather, type Gathering } from './gather.js';
import { PlayerMatch } from './match.js';
import type { OnlineMatch } from './online-match.js';
import { checkCode, checkMatchOptions, seatCountOf, sourcesOf } from './options.js';
import { hubError } from './refusals.js';
import { ruleTerms } from './rules.js';
import { SpectatorMatch } from './spectator.js';
import type { JoinMatchOptions, Match } from './types.js';

/** A match that the hub points to may be gone by the time that it is asked. The hub then knows better. */
const MAX_TRIES = 3;

/** Resolves when this player is in play. The match then ticks by itself. */
export async function joinMatch<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: JoinMatchOptions<I>,
): Promise<Match<I, S>> {
  const core = coreOf(peer);
  checkMatchOptions(core.id, defineGame(game), options);
  const sources = sourcesOf(game, options.input);
  const { code, peers = [], minPlayers = peers.length > 0 ? peers.length : Math.min(2, game.maxPlayers) } = options;
  if (peers.length > 0 && minPlayers > peers.length - 1 + sources.length) {
    throw new PlaymeshError('too-many-players', `Only ${peers.length} peers are named; lower minPlayers.`);
  }
  const application = {
    code,
    terms: [...termsOf(game), ...ruleTerms(options, minPlayers)],
    startsAt: minPlayers,
    capacity: seatCountOf(game),
    invited: peers,
    settings: encodeWithin(options.settings, 'settings', MAX_SETTINGS_BYTES),
    profile: encodeWithin(options.profile, 'profile', MAX_PROFILE_BYTES),
    seatCount: sources.length,
  };
  return open(core, application, options, (gathering) => new PlayerMatch(core, game, gathering, sources, options));
}

/** Waits for the match if it has not started. */
export async function watchMatch<I extends Scalars, S extends Fields>(
  peer: Peer,
  game: Game<I, S>,
  options: { code: string; signal?: AbortSignal },
): Promise<Match<I, S>> {
  const core = coreOf(peer);
  checkOption.object('The options of watchMatch', options, ['code', 'signal']);
  checkCode(options);
  const nothing = new Uint8Array();
  const application = {
    code: options.code,
    terms: termsOf(defineGame(game)),
    startsAt: 0,
    capacity: seatCountOf(game),
    invited: [],
    settings: nothing,
    profile: nothing,
    seatCount: 0,
  };
  return open(core, application, options, (gathering) => new SpectatorMatch(core, game, gathering));
}

async function open<I extends Scalars, S extends Fields>(
  peer: PeerCore,
  application: Application,
  options: Parameters<typeof gather>[2],
  create: (gathering: Gathering) => OnlineMatch,
): Promise<Match<I, S>> {
  for (let tries = 1; ; tries++) {
    peer.assertOpen();
    const gathering = await gather(peer, application, options);
    let match: OnlineMatch | undefined;
    let stopListening: (() => void) | undefined;
    try {
      peer.assertOpen();
      if (hasDoor(peer, gathering.start.id)) throw hubError('duplicate', undefined, application.code, []);
      match = create(gathering);
      stopListening = onAbort(options.signal, 'Joining', (error) => match?.abort(error));
      await match.opened;
      return match as unknown as Match<I, S>;
    } catch (error) {
      if (match) void match.leave();
      else gathering.hold.release(false);
      const isGone =
        error instanceof PlaymeshError && ['match-unreachable', 'match-over', 'match-lost'].includes(error.code);
      if (!isGone || tries === MAX_TRIES) throw error;
    } finally {
      stopListening?.();
    }
  }
}
