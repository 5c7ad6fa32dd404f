// Which path carries a pair's messages, judged by the routers' counters and the hub's, and not by what the peers say.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectOptions } from 'playmesh';
import { MESSAGE_BYTES } from './nat-actor.js';
import { type Actor, HUB_URL, type NatLab } from './nat-lab.js';
import type { Home } from './nat-network.js';

const WINDOW_MS = 250;
/** Messages that are under way at either edge of a window blur its counts. */
const MOST = 0.7;

export type Carrier = 'direct' | 'turn' | 'hub-relay';

export interface Side {
  readonly actor: Actor;
  readonly home: Home;
  readonly options?: ConnectOptions;
}

/** Makes both sides new peers, which send to each other without pause. */
export async function startStreams(sides: readonly Side[]): Promise<void> {
  const ids = await Promise.all(sides.map(({ actor, options = {} }) => actor.call('join', HUB_URL, options)));
  await Promise.all(sides.map(({ actor }, index) => actor.call('stream', ids[1 - index]!)));
}

/** Watches for a moment. Undefined unless messages arrived in both directions, and one path carried them. */
export async function carrierOf(lab: NatLab, sides: readonly Side[]): Promise<Carrier | undefined> {
  const received = (): Promise<number[]> =>
    Promise.all(sides.map(async ({ actor }) => MESSAGE_BYTES * (await actor.call('traffic')).received));
  const sentBefore = sides.map(({ home }) => home.sentBytes());
  const [{ relayedBytes: relayedBefore }, receivedBefore] = await Promise.all([lab.hubStats(), received()]);
  await sleep(WINDOW_MS);
  const delivered = (await received()).map((bytes, index) => bytes - receivedBefore[index]!);
  const relayed = (await lab.hubStats()).relayedBytes - relayedBefore;
  const sent = sides.map(({ home }) => home.sentBytes());

  if (delivered.includes(0)) return undefined;
  const total = delivered[0]! + delivered[1]!;
  if (relayed > (1 - MOST) * total) return relayed >= MOST * total ? 'hub-relay' : undefined;
  return (['direct', 'turn'] as const).find((path) =>
    sent.every((bytes, index) => bytes[path] - sentBefore[index]![path] >= MOST * delivered[1 - index]!),
  );
}
