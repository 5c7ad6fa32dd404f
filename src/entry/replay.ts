// playmesh/replay
import type { Fields, Game, Scalars } from '../game/types.js';
import type { Match } from '../match/types.js';
import { webEd25519 } from '../platform/browser/crypto.js';
import { portableEnv } from '../platform/browser/portable.js';
import { checkProof, findProof } from '../sync/replay/cheating.js';
import { Playback } from '../sync/replay/playback.js';
import { saveRecording } from '../sync/replay/save.js';
import type { Cheating, Replay, ReplayOptions, Verification } from '../sync/replay/types.js';
import { verify } from '../sync/replay/verify.js';

export type { Action, ReplayEvents, VerifiedSeat } from '../sync/replay/types.js';
export type { Cheating, Replay, ReplayOptions, Verification };

/** All that is confirmed of a match with `record: true`. After the end, it first waits for the last signatures. */
export function saveReplay<I extends Scalars, S extends Fields>(match: Match<I, S>): Promise<Uint8Array> {
  return saveRecording(match);
}

/** It is running when this returns, unless `paused`. A damaged file is refused; only `verifyReplay` checks signatures. */
export function playReplay<I extends Scalars, S extends Fields>(
  game: Game<I, S>,
  bytes: Uint8Array | ArrayBuffer,
  options: ReplayOptions = {},
): Replay<I, S> {
  return new Playback(portableEnv, game, bytes, options) as unknown as Replay<I, S>;
}

/** Checks the signatures, and with the game recomputes the result. Rejects if either does not hold. */
export function verifyReplay<I extends Scalars, S extends Fields>(
  bytes: Uint8Array | ArrayBuffer,
  game?: Game<I, S>,
): Promise<Verification> {
  return verify(webEd25519, bytes, game);
}

/** Looks in two replays of one match for a player who signed two different things for one tick. */
export function findCheating(
  first: Uint8Array | ArrayBuffer,
  second: Uint8Array | ArrayBuffer,
): Promise<Cheating | undefined> {
  return findProof(webEd25519, first, second);
}

/** Tells what a proof from `findCheating` shows, and rejects if it shows nothing. */
export function verifyCheating(proof: Uint8Array | ArrayBuffer): Promise<Cheating> {
  return checkProof(webEd25519, proof);
}
