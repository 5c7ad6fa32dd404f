// What `playmesh` exports on every platform.
export type { DropCounts } from '../base/drops.js';
export type { Emitter } from '../base/emitter.js';
export { PlaymeshError } from '../base/errors.js';
export { defineGame } from '../game/define.js';
export { math } from '../game/math/index.js';
export { t } from '../game/t.js';
export type {
  Fields,
  Game,
  Holder,
  InputSource,
  Point,
  Rows,
  Scalar,
  Scalars,
  StepContext,
  Table,
  Values,
} from '../game/types.js';
export { Smoother, type SmootherOptions } from '../motion/smoother.js';
export type { Channel, ChannelOptions, Impairment, LinkInfo, Peer, PeerId, PlayerId } from '../peer/types.js';
export type { Effect, JoinOptions, Member, Play, PlayEvents } from '../sync/types.js';
export type { ConnectOptions } from './connect-options.js';
