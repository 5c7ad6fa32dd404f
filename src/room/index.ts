// playmesh/room
export { hostRoom, joinRoom } from './open.js';
export type { HostRoomOptions, JoinRoomOptions, Room, RoomEvents, RoomStats } from './types.js';
