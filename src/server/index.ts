// What `playmesh/server` exports on every platform.
export { serveRooms } from './server.js';
export type { RoomServer, SaveStore, ServeOptions, ServerEvents } from './types.js';
