// playmesh/sim
export { simulate } from './simulate.js';
export type { LinkConditions, Network, Sim, SimOptions, SimPeerOptions, Traffic } from './types.js';
export { checkDeterminism } from './determinism.js';
export { DeterminismError } from './determinism-error.js';
export type { DeterminismOptions } from './determinism-script.js';
