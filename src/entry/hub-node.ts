// playmesh/hub
export type { HubStats } from '../hub/hub.js';
export type { TurnOptions } from '../hub/turn.js';
export { startHub } from '../server/backend/start-hub.js';
export type { Hub, HubOptions } from '../server/backend/types.js';
