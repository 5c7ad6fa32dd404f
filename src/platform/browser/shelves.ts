// Web storage as shelves. It may be missing, full or forbidden, and then identities last only as long as the page.
import type { Shelf } from '../../base/env.js';

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export const playerShelf: Shelf = {
  get: (key) => attempt(() => localStorage.getItem(`playmesh ${key}`)) ?? undefined,
  set: (key, value) => attempt(() => localStorage.setItem(`playmesh ${key}`, value)),
};

/**
 * A duplicated tab gets a copy of the session storage, and must still be another peer. So a value is taken out of
 * storage when it is read, and put back only as the page goes away: a reload finds it, and a duplicate does not.
 */
export function peerShelf(hub: string): Shelf {
  const values = new Map<string, string>();
  const slotOf = (key: string): string => `playmesh ${key} ${hub}`;
  const putBack = (): void => {
    // With several peers in a page, the first keeps the slot, since the first after the reload takes it.
    for (const [key, value] of values) {
      attempt(() => sessionStorage.getItem(slotOf(key)) ?? sessionStorage.setItem(slotOf(key), value));
    }
  };
  // A page that returns from the back-forward cache is alive again.
  const takeOut = (): void => values.forEach((_, key) => attempt(() => sessionStorage.removeItem(slotOf(key))));
  attempt(() => {
    addEventListener('pagehide', putBack);
    addEventListener('pageshow', takeOut);
  });
  return {
    get(key) {
      const stored = attempt(() => sessionStorage.getItem(slotOf(key)));
      if (typeof stored === 'string') values.set(key, stored);
      takeOut();
      return values.get(key);
    },
    set: (key, value) => void values.set(key, value),
  };
}
