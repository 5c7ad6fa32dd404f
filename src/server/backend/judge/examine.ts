// What the judge's worker does: it runs the operator's game on a player's replay, or compares two replays.
import { parentPort, workerData } from 'node:worker_threads';
import { nodeEd25519 } from '../../../platform/node/crypto.js';
import { gamesOf } from '../../../platform/node/user-module.js';
import { outcomeOf } from '../../../social/outcome.js';
import { findProof } from '../../../sync/replay/cheating.js';
import { verify } from '../../../sync/replay/verify.js';
import type { Finding } from './rulings.js';

export interface Examination {
  readonly module: string;
  readonly game: string;
  readonly match: string;
  readonly seats: readonly { readonly seat: number; readonly player: string }[];
  readonly witness: number;
  readonly replay: Uint8Array;
  /** The replays that have held so far. */
  readonly others: readonly Uint8Array[];
}

export interface Examined {
  readonly finding: Finding | undefined;
  readonly cheaters: readonly string[];
}

/** A finding is told before the comparisons, so that another's replay cannot spoil it by exhausting the worker. */
export type Progress = 'started' | (Examined & { readonly isFinal: boolean });

const tell = (progress: Progress): void => parentPort!.postMessage(progress);
const { module, game, match, seats, witness, replay, others } = workerData as Examination;
const registered = (await gamesOf(module)).find(({ name }) => name === game)!;
tell('started');

async function find(): Promise<Finding | undefined> {
  const shown = await verify(nodeEd25519, replay, registered);
  const stays = seats.flatMap(({ seat, player }) =>
    shown.seats.filter((stay) => stay.seat === seat && (stay.player ?? player) === player),
  );
  if (
    shown.match !== match ||
    shown.firstTick !== 0 ||
    stays.length !== seats.length ||
    shown.seats.length !== seats.length
  )
    return undefined;
  const hasGone = stays.map(({ ending }) => ending !== 'stayed');
  // A replay that stops before the end says something only if its maker was the last one there.
  if (shown.stops !== 'ended' && hasGone.some((has, at) => has === (at === witness))) return undefined;
  const outcome = outcomeOf(
    shown.result,
    stays.map(({ seat, to }, at) => ({ seat, untilTick: hasGone[at] ? to : Infinity })),
  );
  return { outcome, isSignedByAll: shown.fullySigned, hasGone };
}

const finding = await find();
tell({ finding, cheaters: [], isFinal: false });
// Two replays that cannot be compared prove nothing.
const compare = (other: Uint8Array): ReturnType<typeof findProof> =>
  findProof(nodeEd25519, replay, other).catch(() => undefined);
const proofs = finding ? await Promise.all(others.map(compare)) : [];
tell({ finding, cheaters: proofs.flatMap((proof) => proof?.player ?? []), isFinal: true });
