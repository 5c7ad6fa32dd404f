// playmesh/devtools
export { openDevtools } from './devtools.js';
export type { Devtools, DevtoolsOptions } from './types.js';
