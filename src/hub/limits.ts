// What one hub takes on, by default.

export interface HubLimits {
  /** Connected peers. One more is turned away. */
  readonly peers: number;
  /** Bytes a second that the hub relays for one peer. Packets beyond that are dropped. */
  readonly relayBytesPerSecondPerPeer: number;
  /** Bytes a second that it relays in all. With 0 it still introduces peers, but carries no play. */
  readonly relayBytesPerSecond: number;
  /** These two are the only bound on fake identities. The hub's own machine is exempt from the first. */
  readonly newIdsPerHourPerAddress: number;
  readonly newIdsPerHour: number;
}

export const DEFAULT_LIMITS: HubLimits = {
  peers: 20_000,
  relayBytesPerSecondPerPeer: 1024 * 1024,
  relayBytesPerSecond: 16 * 1024 * 1024,
  newIdsPerHourPerAddress: 600,
  newIdsPerHour: 100_000,
};
