// The topics of a hub that is alone, so that the backend publishes the same way with a cluster and without.
import type { Clock } from '../../base/env.js';
import type { Bus } from '../../hub/bus.js';

export type Topics = Omit<Bus, 'lease'>;

export function localBus(clock: Clock): Topics {
  const listeners = new Map<string, (message: Uint8Array) => void>();
  return {
    publish(topic, message) {
      clock.soon(() => listeners.get(topic)?.(message));
      return Promise.resolve(listeners.has(topic));
    },
    subscribe: (topic, listener) => Promise.resolve(void listeners.set(topic, listener)),
    unsubscribe: (topic) => void listeners.delete(topic),
    areHeard: (topics) => Promise.resolve(topics.map((topic) => listeners.has(topic))),
  };
}
