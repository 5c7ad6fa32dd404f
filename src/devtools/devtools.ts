// Opens the panel on a match, a room, a world or a peer, with the tabs that apply to it.
import { checkOption } from '../base/check.js';
import { PlaymeshError, show } from '../base/errors.js';
import type { Fields, Scalars } from '../game/types.js';
import type { BaseMatch } from '../match/base-match.js';
import type { Match } from '../match/types.js';
import { PeerCore } from '../peer/peer.js';
import type { Peer } from '../peer/types.js';
import type { RoomPlay } from '../room/play.js';
import type { Room } from '../room/types.js';
import type { Replay } from '../sync/replay/types.js';
import type { World } from '../world/types.js';
import type { LiveWorld } from '../world/world.js';
import { Shell } from './shell.js';
import { watchMatch } from './subjects/match.js';
import { watchRoom } from './subjects/room.js';
import type { NameOf, Subject } from './subjects/subject.js';
import { watchWorld } from './subjects/world.js';
import type { Devtools, DevtoolsOptions } from './types.js';
import { bytesView } from './views/bytes.js';
import { desyncView } from './views/desync.js';
import { NetworkView } from './views/network.js';
import { ReplayView } from './views/replay.js';
import { stateView } from './views/state.js';
import { timelineView } from './views/timeline.js';

let current: Pick<Devtools, 'close'> | undefined;

/** A page has one panel, so this closes any earlier one. */
export function openDevtools<I extends Scalars, S extends Fields>(
  target: Match<I, S> | Room<I, S> | World<I> | Peer,
  options: DevtoolsOptions = {},
): Devtools<I, S> {
  checkOption.object('The options of openDevtools', options, ['open', 'key', 'nameOf']);
  const { open = false, key = 'Backquote', nameOf = seatName } = options;
  checkOption.oneOf('open', open, [true, false]);
  if (key !== false) checkOption.text('key, unless it is false,', key, 32);
  checkOption.callback('nameOf', nameOf);
  const watch = watcherOf(target, (seat) => nameSafely(nameOf, seat));
  if (typeof document === 'undefined') {
    throw new PlaymeshError(
      'browser-only',
      'The devtools need a page. Open them only in a browser, and not in a worker.',
    );
  }
  current?.close();

  const subject = watch();
  const { peer, chronicle, state, desyncs, game } = subject;
  const network = peer && new NetworkView(peer, subject);
  const replays = game && new ReplayView(game, subject.record);
  const views = [
    network,
    chronicle && timelineView(chronicle),
    peer && bytesView(peer, subject),
    state && stateView(state),
    desyncs && desyncView(desyncs),
    replays,
  ];
  const shell = new Shell(
    views.filter((view) => view !== undefined),
    key,
    () => ({
      text: [subject.headline?.(), network?.headline].filter(Boolean).join(' · '),
      warning: [desyncs?.count && 'desync', network?.isImpaired && 'worsened'].filter(Boolean).join(' · '),
    }),
  );
  if (open) shell.unfold();

  const devtools: Devtools<I, S> = {
    get replay() {
      return replays?.shown as Replay<I, S> | undefined;
    },
    close() {
      if (current !== devtools) return;
      current = undefined;
      shell.close();
      subject.close?.();
    },
  };
  current = devtools;
  return devtools;
}

function seatName(seat: number): string {
  return `Seat ${seat}`;
}

/** It is asked in the middle of a rollback, and of seats that have left. A mistake in it must not stop the match. */
function nameSafely(nameOf: NameOf, seat: number): string {
  try {
    const name: unknown = nameOf(seat);
    return typeof name === 'string' && name !== '' ? name : seatName(seat);
  } catch {
    return seatName(seat);
  }
}

/** Goes by shape, since `instanceof` would bring the code of rooms and worlds into a page that has only a match. */
function watcherOf(target: unknown, nameOf: NameOf): () => Subject {
  const has = (key: string): boolean => typeof target === 'object' && target !== null && key in target;
  if (target instanceof PeerCore) return () => ({ peer: target });
  if (has('stage') && has('stats')) return () => watchMatch(target as BaseMatch, nameOf);
  if (has('role') && has('screen')) return () => watchRoom(target as RoomPlay, nameOf);
  if (has('overlay') && has('neighbors')) return () => watchWorld(target as LiveWorld<Scalars>);
  const given = target instanceof Promise ? 'a promise. Await it first' : show(target);
  throw new PlaymeshError(
    'bad-option',
    `openDevtools needs a match, a room, a world or a peer, but was given ${given}.`,
  );
}
