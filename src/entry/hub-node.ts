// playmesh/hub
export type { HubStats } from '../hub/hub.js';
export type { HubLimits } from '../hub/limits.js';
export type { TurnOptions } from '../hub/turn.js';
export { startHub } from '../server/backend/start-hub.js';
export type { Hub, HubOptions, OpenIdProvider } from '../server/backend/types.js';
