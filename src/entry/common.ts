// What `playmesh` exports on every platform.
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
  Interest,
  Point,
  Rows,
  Scalar,
  Scalars,
  Sense,
  StepContext,
  Table,
  Values,
} from '../game/types.js';
export { type Messages, openMessages } from '../messaging/messages.js';
export { type IncomingRequest, openRequests, type Requests } from '../messaging/requests.js';
export { type SharedClock, sharedClock } from '../messaging/shared-clock.js';
export type { TransferProgress } from '../messaging/transfer-format.js';
export type { IncomingTransfer } from '../messaging/transfer-reader.js';
export { openTransfers, type Transfers } from '../messaging/transfers.js';
export type { Validator } from '../messaging/validate.js';
export { Smoother, type SmootherOptions } from '../motion/smoother.js';
export type { Channel, ChannelOptions, LinkInfo, Peer, PeerId, PlayerId } from '../peer/types.js';
export type { Effect, JoinOptions, Member, Play, PlayEvents } from '../sync/types.js';
export type { ConnectOptions } from './connect-options.js';
