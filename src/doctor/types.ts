// What the doctor reports, and what it needs a platform to try.
import type { IceServer } from '../base/env.js';

export interface Finding {
  /** Stable, for programs: such as 'hub-ok' or 'turn-refused'. */
  readonly code: string;
  /** With a 'warning', play works, but for some it takes a slower path than it might. */
  readonly status: 'ok' | 'warning' | 'broken' | 'unknown';
  readonly summary: string;
  readonly advice?: string;
}

/** It holds no credentials and no address of this machine, so it is safe to pass on. */
export interface Diagnosis {
  readonly hub: string;
  /** Whether nothing is 'broken'. */
  readonly healthy: boolean;
  readonly findings: readonly Finding[];
}

export interface DiagnoseOptions {
  /** Tried beside the hub's own, as in `connect`. */
  iceServers?: readonly IceServer[];
  signal?: AbortSignal;
}

export interface TurnServer extends IceServer {
  readonly urls: string;
}

export type TurnResult = 'ok' | 'unreachable' | 'refused' | 'exhausted';

export interface StunResult {
  /** For each server, in order. */
  readonly answered: readonly boolean[];
  /** Whether servers saw one socket at different ports. Undefined if no two could be compared. */
  readonly portVaries: boolean | undefined;
}

/** Each probe ends by itself within a few seconds, or at once when its signal fires. */
export interface Probes {
  /** 'off' is a browser without it, where no other probe can work; 'missing' is Node without the native module. */
  webRtc(): 'ok' | 'off' | 'missing';
  stun(urls: readonly string[], signal: AbortSignal): Promise<StunResult>;
  turn(server: TurnServer, signal: AbortSignal): Promise<TurnResult>;
}
