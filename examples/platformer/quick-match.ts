// Quick match: a race against the nearest other seeker. The players' own machines run the queue.
import type { Peer } from 'playmesh';
import { defineQueue, findMatch, type FoundMatch, type Progress } from 'playmesh/matchmaking';
import { platformer } from './game.js';

const duels = defineQueue({ name: `${platformer.name} ${platformer.version!}`, players: 2 });

export function quickMatch(peer: Peer, show: (state: string) => void, signal: AbortSignal): Promise<FoundMatch> {
  return findMatch(peer, duels, { signal, onProgress: (progress) => show(describeSearch(progress)) });
}

export function describeSearch({ stage, others, waitedMs }: Progress): string {
  const company = others === 0 ? 'Nobody else is waiting yet' : `${others} more waiting`;
  const words = {
    connecting: 'Joining the queue',
    waiting: `Looking for an opponent. ${company}`,
    probing: 'Measuring who is nearest',
    confirming: 'Found an opponent',
  };
  return `${words[stage]}… ${Math.floor(waitedMs / 1000)} s`;
}
