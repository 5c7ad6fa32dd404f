// Waiting at the hub, under a code, until enough players have come or the match turns out to be under way.
import { onAbort } from '../base/abort.js';
import type { Cancel } from '../base/env.js';
import { PlaymeshError, wrapThrown } from '../base/errors.js';
import type { Scalars } from '../game/types.js';
import type { PeerCore } from '../peer/peer.js';
import { copyOf } from '../wire/bytes.js';
import type { FromHub, GroupMember, Message, PeerId, Start } from '../wire/hub-protocol.js';
import { decodeValue } from '../wire/value.js';
import { type Application, CodeHold } from './code-hold.js';
import { hubError } from './refusals.js';
import { type Rules, rulesFrom } from './rules.js';
import type { MatchPreferences } from './types.js';

/** How long a waiting player gives a lost hub to come back. */
const HUB_PATIENCE_MS = 4000;

export interface Gathering {
  readonly application: Application;
  readonly start: Start;
  readonly rules: Rules;
  readonly settings: Uint8Array;
  /** Empty if the match began without this peer, which then has `contacts`. */
  readonly founders: readonly GroupMember[];
  readonly contacts: readonly PeerId[];
  readonly rank: number;
  readonly hold: CodeHold;
}

type Waiting = Pick<MatchPreferences<Scalars>, 'onWaiting'> & { signal?: AbortSignal };

export async function gather(peer: PeerCore, application: Application, options: Waiting): Promise<Gathering> {
  const { hub, env } = peer;
  let request = -1;
  let cancelPatience: Cancel | undefined;
  const cleanUps: Cancel[] = [() => cancelPatience?.()];
  try {
    return await new Promise<Gathering>((resolve, reject) => {
      const apply = (): void => {
        cancelPatience?.();
        cancelPatience = undefined;
        request = hub.newRequest();
        hub.send({ type: 'join', request, ...application, playing: undefined });
      };
      const offline = (): void => {
        cancelPatience ??= env.after(HUB_PATIENCE_MS, () => reject(hub.unreachable()));
      };
      const message = (message: FromHub): void => {
        if (!('request' in message) || message.request !== request) return;
        if (message.type === 'refused') {
          // This tab was frozen when the roll was called, as a phone's is while its owner shares the link.
          if (message.reason === 'silent' || message.reason === 'over') apply();
          else reject(hubError(message.reason, message.term, application.code, application.terms));
        } else if (!('start' in message || 'startsAt' in message)) peer.drops.count('unexpected');
        else if (!isSound(message, peer.id, application.capacity)) reject(badRoster());
        else if (message.type === 'waiting') showWaiting(peer, message, options);
        else resolve(gatheringOf(peer, application, message));
      };
      cleanUps.push(
        hub.watch({ message, online: apply, offline, rejected: reject }),
        peer.beforeClose(() => reject(new PlaymeshError('closed', 'The peer was closed before the match began.'))),
        onAbort(options.signal, 'Joining', reject),
      );
      if (!hub.online) offline();
      else if (!options.signal?.aborted) apply();
    });
  } catch (error) {
    if (request >= 0) hub.send({ type: 'release', request, ended: false });
    throw error;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

function gatheringOf(
  peer: PeerCore,
  application: Application,
  message: Message<FromHub, 'started' | 'running'>,
): Gathering {
  const { start, terms, invited, request } = message;
  const settings = copyOf(message.settings);
  const { members, contacts, rank } = { members: [], contacts: [], rank: 0, ...message };
  const isKnownToHub = message.type === 'started' || application.seatCount === 0;
  const hold = new CodeHold(
    peer,
    { ...application, terms, invited, settings },
    start,
    isKnownToHub ? request : undefined,
  );
  return { application, start, rules: rulesFrom(terms, invited), settings, founders: members, contacts, rank, hold };
}

function showWaiting(peer: PeerCore, { members, startsAt }: Message<FromHub, 'waiting'>, options: Waiting): void {
  try {
    // Dialling now means that the paths are ready when the last player comes.
    for (const member of members) if (member.peer !== peer.id) peer.connections.to(member.peer);
    const roster = members.flatMap(({ seats, peer, profile }) =>
      seats.map((seat) => ({ seat, peer, profile: decodeValue(profile)?.value })),
    );
    options.onWaiting?.(roster, { minPlayers: startsAt });
  } catch (cause) {
    peer.report(cause instanceof PlaymeshError ? cause : wrapThrown('listener-threw', 'onWaiting threw', cause));
  }
}

/** The creator's word sets the size of the group, and it may not be this game's. */
function isSound(
  message: Message<FromHub, 'waiting' | 'started' | 'running'>,
  self: PeerId,
  capacity: number,
): boolean {
  const seats = message.type === 'running' ? message.start.seats : message.members.flatMap((member) => member.seats);
  if (!seats.every((seat, place) => seat < capacity && seat > (seats[place - 1] ?? -1))) return false;
  if (message.type === 'running') return true;
  const peers = new Set(message.members.filter((member) => member.seats.length > 0).map(({ peer }) => peer));
  return peers.size === message.members.length && peers.has(self);
}

function badRoster(): PlaymeshError {
  return new PlaymeshError(
    'game-differs',
    "The players under this code do not fit this game's seats. Use another code.",
  );
}
