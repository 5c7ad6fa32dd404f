// Remote play as its users see it, apart from the picture and the sound.
import type { Emitter } from '../base/emitter.js';
import type { PlaymeshError } from '../base/errors.js';
import type { InputSource, Scalars } from '../game/types.js';
import type { PeerId, PlayerId } from '../peer/types.js';

/** A game, or just `{ input }` with its input schema. */
export interface Playable<I extends Scalars> {
  readonly input: I;
}

export interface Applicant {
  readonly peer: PeerId;
  /** Proven by the peer's certificate, and the same in all the tabs of one browser. */
  readonly player: PlayerId;
  /** Whatever the guest chose to send. */
  readonly profile: unknown;
}

export interface StreamGuest extends Applicant {
  /** Which of the stream's `inputs` this guest drives. */
  readonly slot: number;
}

export interface StreamerOptions {
  code: string;
  /** Default 1. */
  maxGuests?: number;
  /** Decides who gets in, within a minute. Default: anyone who has the code. */
  admit?: (applicant: Applicant) => boolean | Promise<boolean>;
  signal?: AbortSignal;
}

export interface StreamEvents {
  join: StreamGuest;
  leave: StreamGuest;
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- an event with no payload
  close: void;
}

export interface Stream<I extends Scalars> extends Emitter<StreamEvents> {
  /** One for each slot, to be read once a tick. It is neutral while the slot is empty or its guest is silent. */
  readonly inputs: readonly InputSource<I>[];
  readonly guests: readonly StreamGuest[];
  /** Puts a guest out. Only `admit` keeps it from coming back. */
  dismiss(peer: PeerId): void;
  close(): void;
}

export interface JoinStreamOptions<I extends Scalars> {
  code: string;
  /** Read 60 times a second, and by `sendInput`. */
  input: InputSource<I>;
  /** For the streamer's `admit` and `guests`. */
  profile?: unknown;
  signal?: AbortSignal;
}

export interface RemotePlayEvents {
  /** `error` says why, unless this end closed it. */
  close: { error: PlaymeshError | undefined };
}

export interface Controller extends Emitter<RemotePlayEvents> {
  readonly host: PeerId;
  readonly slot: number;
  /** Reads and sends the input now. Called when a key goes down or up, it catches a tap between two readings. */
  sendInput(): void;
  close(): void;
}
