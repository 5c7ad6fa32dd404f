// playmesh/sim
export { simulate } from './simulate.js';
export type { LinkConditions, Network, Sim, SimOptions, SimPeerOptions, Traffic } from './types.js';
