// What one hub takes on, by default. The hub's own machine is exempt from all that goes by address.

export interface HubLimits {
  /** Connected peers. One more is turned away. */
  readonly peers: number;
  readonly peersPerAddress: number;
  readonly peersPerPlayer: number;
  /** Bytes a second that the hub relays for one peer. Packets beyond that are dropped. */
  readonly relayBytesPerSecondPerPeer: number;
  readonly relayBytesPerSecondPerPlayer: number;
  readonly relayBytesPerSecondPerAddress: number;
  /** Bytes a second that it relays in all. With 0 it still introduces peers, but carries no play. */
  readonly relayBytesPerSecond: number;
  /** These two are the only bound on fake identities. */
  readonly newIdsPerHourPerAddress: number;
  readonly newIdsPerHour: number;
  /** Beyond this rate, after a burst of ten seconds' worth, each new id costs a proof of work. */
  readonly newIdsPerSecondWithoutWork: number;
  /** HTTP requests and new sockets, after a burst of four seconds' worth for an address and ten for a player. */
  readonly requestsPerSecondPerAddress: number;
  readonly requestsPerSecondPerPlayer: number;
  /** On all of an address's sockets, where each kilobyte counts as one more. The socket that exceeds it is cut. */
  readonly messagesPerSecondPerAddress: number;
}

export const DEFAULT_LIMITS: HubLimits = {
  peers: 20_000,
  peersPerAddress: 512,
  peersPerPlayer: 64,
  relayBytesPerSecondPerPeer: 1024 * 1024,
  relayBytesPerSecondPerPlayer: 2 * 1024 * 1024,
  relayBytesPerSecondPerAddress: 4 * 1024 * 1024,
  relayBytesPerSecond: 16 * 1024 * 1024,
  newIdsPerHourPerAddress: 600,
  newIdsPerHour: 100_000,
  newIdsPerSecondWithoutWork: 20,
  requestsPerSecondPerAddress: 50,
  requestsPerSecondPerPlayer: 20,
  messagesPerSecondPerAddress: 10_000,
};
