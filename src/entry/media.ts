// playmesh/media
export type { Media, MediaEvents } from '../platform/browser/media-types.js';
export { openMedia } from '../platform/browser/media.js';
