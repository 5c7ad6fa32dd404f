// Waiting at the hub, under a code, until enough players have come.
import { onAbort } from '../base/abort.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import type { Game, Scalars } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import type { Member } from '../sync/types.js';
import { copyOf } from '../wire/bytes.js';
import type { FromHub, GroupMember } from '../wire/hub-protocol.js';
import { decodeValue } from '../wire/value.js';
import { applicationOf, errorOf } from './rules.js';
import type { MatchOptions } from './types.js';

/** How long a waiting player gives a lost hub to come back. */
const HUB_PATIENCE_MS = 4000;

export interface Gathering {
  /** Random, and so also the seed of the game's generator. */
  readonly id: string;
  readonly members: readonly GroupMember[];
  readonly settings: Uint8Array;
  /** Gives up this peer's hold on the code, or with `ended` everyone's. */
  release(ended: boolean): void;
}

export function rosterOf(members: readonly GroupMember[]): Member[] {
  return members.map(({ seat, peer, profile }) => ({ seat, peer, profile: decodeValue(profile)?.value }));
}

export async function gather(peer: PeerCore, game: Game, options: MatchOptions<Scalars>): Promise<Gathering> {
  const { hub, env } = peer;
  const application = applicationOf(peer.id, game, options);
  let request = -1;
  let cancelPatience: Cancel | undefined;
  const release = (ended: boolean): void => hub.send({ type: 'release', request, ended });
  const cleanUps: Cancel[] = [() => cancelPatience?.()];

  try {
    return await new Promise<Gathering>((resolve, reject) => {
      const apply = (): void => {
        cancelPatience?.();
        cancelPatience = undefined;
        request = hub.newRequest();
        hub.send({ type: 'join', request, ...application });
      };
      const offline = (): void => {
        cancelPatience ??= env.after(HUB_PATIENCE_MS, () => reject(hub.unreachable()));
      };
      const message = (message: FromHub): void => {
        if (!('request' in message) || message.request !== request) return;
        if (message.type === 'refused') {
          // This tab was frozen when the roll was called, as a phone's is while its owner shares the link.
          if (message.reason === 'silent') apply();
          else reject(errorOf(message.reason, message.term, game, application));
        } else if (!isSound(message.members, peer, game)) reject(badRoster());
        else if (message.type === 'waiting') showWaiting(peer, message.members, options);
        else resolve({ id: message.id, members: message.members, settings: copyOf(message.settings), release });
      };
      cleanUps.push(
        hub.watch({ message, online: apply, offline, rejected: reject }),
        peer.beforeClose(() => reject(closedWhileJoining())),
        onAbort(options.signal, 'Joining', reject),
      );
      if (!hub.online) offline();
      else if (!options.signal?.aborted) apply();
    });
  } catch (error) {
    if (request >= 0) release(false);
    throw error;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

export function closedWhileJoining(): PlaymeshError {
  return new PlaymeshError('closed', 'The peer was closed before the match began. Connect again to play.');
}

function showWaiting(peer: PeerCore, members: readonly GroupMember[], options: MatchOptions<Scalars>): void {
  try {
    // Dialling now means that the paths are ready when the last player comes.
    for (const member of members) if (member.peer !== peer.id) peer.connections.to(member.peer);
    options.onWaiting?.(rosterOf(members));
  } catch (cause) {
    peer.report(cause instanceof PlaymeshError ? cause : wrapThrown('listener-threw', 'onWaiting threw', cause));
  }
}

/** The creator's word sets the size of the group, and it may not be this game's. */
function isSound(members: readonly GroupMember[], peer: PeerCore, game: Game): boolean {
  const seatsAscend = members.every(
    ({ seat }, place) => seat < game.maxPlayers && seat > (members[place - 1]?.seat ?? -1),
  );
  const peers = new Set(members.map((member) => member.peer));
  return seatsAscend && peers.size === members.length && peers.has(peer.id);
}

function badRoster(): PlaymeshError {
  return new PlaymeshError(
    'game-differs',
    "The players under this code do not fit this game's seats. Use another code.",
  );
}
