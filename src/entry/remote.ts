// playmesh/remote
export { hostStream, type HostStreamOptions, joinStream, type RemotePlay } from '../platform/browser/remote-play.js';
export type {
  Applicant,
  JoinStreamOptions,
  RemotePlayEvents,
  Stream,
  StreamEvents,
  StreamGuest,
} from '../remote/types.js';
