// playmesh/hub
export type { HubStats } from '../hub/hub.js';
export type { HubLimits } from '../hub/limits.js';
export type { TurnOptions } from '../hub/turn.js';
export type { Hub } from '../hub/types.js';
export { startHub, type StartHubOptions as HubOptions } from '../platform/node/hub-server.js';
