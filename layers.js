// The floors of src/, lowest first. A folder may import from the floors below it, and from the folders named before
// it on its own floor. The layer check and the lint rules both read this table.
export const floors = [
  ['base', 'wire'],
  ['identity', 'link', 'game', 'space', 'motion'],
  ['peer', 'messaging'],
  ['sync', 'latency', 'overlay'],
  ['match', 'room', 'remote', 'store', 'world', 'matchmaking', 'social', 'hub', 'doctor'],
  ['platform/browser', 'platform/node', 'sim', 'server'],
  ['entry', 'cli', 'input', 'vite', 'devtools'],
];

// Features do not import each other, and nothing up to and including them touches the outside world.
const FEATURE_FLOOR = 4;

export const pureFolders = floors.slice(0, FEATURE_FLOOR + 1).flat();

export function importableFrom(folder) {
  const floor = floors.findIndex((folders) => folders.includes(folder));
  const neighbours = floor === FEATURE_FLOOR ? [] : floors[floor].slice(0, floors[floor].indexOf(folder));
  // A world keeps its objects in the store.
  const exceptions = folder === 'world' ? ['store'] : [];
  return [...floors.slice(0, floor).flat(), ...neighbours, ...exceptions, folder];
}
