// A seeker's dealings with the hub: its queues, its locations, and its list of rooms.
import type { Cancel } from '../base/env.js';
import { sleep } from '../base/sleep.js';
import type { Location } from '../latency/location.js';
import type { PeerCore } from '../peer/peer.js';
import { decode, encode } from '../wire/codec.js';
import type { FromHub } from '../wire/hub-protocol.js';
import { type FromDesk, FromHubQueues, SERVICE, ToHubQueues } from './protocol.js';
import type { Courier, Search } from './search.js';

const ANSWER_PATIENCE_MS = 1000;
const ROOM_PATIENCE_MS = 5000;
const ASK_FOR_ROOM_EVERY_MS = 200;

export function watchDesks(peer: PeerCore, hear: (news: FromDesk) => void): Cancel {
  return peer.hub.watch({
    message(message) {
      const body = bodyOf(peer, message);
      if (body?.type === 'desk') hear(body.news);
    },
  });
}

export function hubCourier(peer: PeerCore, search: Search): Courier {
  const { rules, id } = search;
  const stopWatching = peer.hub.watch({ online: () => search.submit() });
  return {
    desk: undefined,
    submit: (ticket) => send(peer, { type: 'submit', rules, ticket }),
    // There is no other desk, so the next renewal tries again.
    turnedAway: () => undefined,
    close() {
      stopWatching();
      send(peer, { type: 'cancel', queue: rules.name, id });
    },
  };
}

export async function askLocation(peer: PeerCore): Promise<Location | undefined> {
  send(peer, { type: 'locate' });
  const answer = await nextMessage(peer, (message) => {
    const body = bodyOf(peer, message);
    return body?.type === 'located' ? body : undefined;
  });
  return answer?.location;
}

/** Waits a while for a room's host to open it, since `joinRoom` refuses a code that has none. */
export async function untilListed(peer: PeerCore, code: string, signal: AbortSignal | undefined): Promise<void> {
  const { env, hub } = peer;
  for (const deadlineMs = env.nowMs() + ROOM_PATIENCE_MS; env.nowMs() < deadlineMs && hub.online && !signal?.aborted;) {
    const request = hub.newRequest();
    hub.send({ type: 'seek', request, code, game: '', room: undefined, earlier: undefined, full: [] });
    const hosts = await nextMessage(peer, (message) =>
      message.type === 'found' && message.request === request ? message.hosts : undefined,
    );
    if (hosts?.length) return;
    await sleep(env, ASK_FOR_ROOM_EVERY_MS);
  }
}

function nextMessage<Value>(
  { env, hub }: PeerCore,
  pick: (message: FromHub) => Value | undefined,
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const settle = (value?: Value): void => {
      cancel();
      stopWatching();
      resolve(value);
    };
    const cancel = env.after(hub.online ? ANSWER_PATIENCE_MS + hub.greetingMs : 0, settle);
    const stopWatching = hub.watch({
      message(message) {
        const value = pick(message);
        if (value !== undefined) settle(value);
      },
    });
  });
}

function send({ hub }: PeerCore, message: ToHubQueues): void {
  hub.send({ type: 'service', name: SERVICE, body: encode(ToHubQueues, message) });
}

function bodyOf({ drops }: PeerCore, message: FromHub): FromHubQueues | undefined {
  if (message.type !== 'service' || message.name !== SERVICE) return undefined;
  const body = decode(FromHubQueues, message.body);
  if (!body) drops.count('malformed');
  return body;
}
