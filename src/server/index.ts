// What `playmesh/server` exports on every platform.
export { serveRooms } from './server.js';
export type { RoomServer, SaveStore, ServeRoomsOptions, ServerEvents } from './types.js';
export { gridPartition } from './regions/grid-partition.js';
export { hostRegion } from './regions/host-region.js';
export type { GridOptions, Partition, HostRegionOptions } from './regions/types.js';
