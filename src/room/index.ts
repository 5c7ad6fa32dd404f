// playmesh/room
export { hostRoom, joinRoom } from './open.js';
export type { HostOptions, JoinRoomOptions, Room, RoomEvents, RoomStats } from './types.js';
