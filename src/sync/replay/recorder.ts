// Keeping a stage's confirmed log, and the players' seals on it, until someone saves a replay.
import type { Ed25519 } from '../../base/env.js';
import { identityOf, tickRateOf } from '../../game/define.js';
import { copyOf } from '../../wire/bytes.js';
import { decode, encode } from '../../wire/codec.js';
import { encodeValue } from '../../wire/value.js';
import { LOG_TICKS } from '../limits.js';
import { MAX_STINTS } from '../log.js';
import { Premise, type Stage, type StageWitness } from '../stage.js';
import { type Charter, digestOf, MAX_LINK_TICKS, type Seal } from './chain.js';
import {
  type Block,
  type Endorsement,
  MAX_RECORDING_BYTES,
  MAX_RESULT_BYTES,
  type ReplayFile,
  type Start,
  Tails,
} from './parts.js';

const LINK_SECONDS = 2;
/** Roughly what keeping one costs, beyond the bytes of a block's tails. */
const BLOCK_BYTES = 256;
const SEAL_BYTES = 512;
/** A player who leaves seals its last link twice: as far as it confirmed, and as far as it played. */
const SEALS_PER_LINK = 2;

interface Kept {
  readonly to: number;
  hash: number | undefined;
  readonly tails: Uint8Array;
}

/** One timeline's worth of recording. */
interface Take {
  readonly start: Start;
  readonly blocks: Kept[];
  readonly seals: Map<string, Seal[]>;
  readonly endorsements: Map<number, Endorsement>;
  readonly firstTick: number;
  ticks: number;
  bytes: number;
  isFull: boolean;
}

/** A replay whose blocks have no signatures yet and whose endorsements are unchecked, and the unchecked seals from which to choose them. */
export interface Draft {
  readonly file: ReplayFile;
  /** Those on the link that holds this tick. */
  sealsAt(stint: number, tick: number): readonly Seal[];
}

export class Recorder implements StageWitness {
  readonly charter: Charter;
  /** Undefined where nobody signs. */
  readonly ed25519: Ed25519 | undefined;
  /** Resolves when no more seals are worth waiting for. */
  settled: Promise<void> = Promise.resolve();
  protected readonly stage: Stage;
  #take: Take | undefined;
  #result: Uint8Array | undefined;

  /** The stage must be new. One without founders is recorded from its first keyframe. */
  constructor(stage: Stage, match: string, ed25519?: Ed25519) {
    const { game, premise, log } = stage;
    this.stage = stage;
    this.ed25519 = ed25519;
    this.charter = {
      match,
      game: Object.entries(identityOf(game)).map(([part, value]) => ({ part, value })),
      fields: log.schema.names.map((name, field) => ({ name, label: log.schema.types[field]!.label })),
      premise: digestOf('premise', encode(Premise, premise)),
      linkTicks: Math.min(MAX_LINK_TICKS, Math.round(LINK_SECONDS * tickRateOf(game))),
    };
    if (log.stints.length > 0) this.#begin();
    stage.announcer.listeners.on('end', ({ result }) => (this.#result = encodeResult(result)));
  }

  restarted(): void {
    this.#begin();
  }

  advanced(): void {
    const take = this.#take;
    if (take === undefined) return;
    const { history } = this.stage.timeline;
    const { linkTicks } = this.charter;
    if (take.isFull) return;
    const lastHash = take.blocks.at(-1)?.hash;
    if (lastHash !== undefined && history.hashAt(take.ticks) !== lastHash) {
      // A desync was repaired. The inputs stand, but the hashes since it began were of a wrong state.
      for (const block of take.blocks.slice(-Math.ceil(LOG_TICKS / linkTicks))) block.hash = undefined;
    }
    for (let to = take.ticks - (take.ticks % linkTicks) + linkTicks; to <= history.ticks; to += linkTicks) {
      const block = this.#blockOf(take, to);
      if (block === undefined) return;
      take.blocks.push(block);
      take.bytes += block.tails.length + BLOCK_BYTES;
      take.ticks = to;
    }
  }

  /** Undefined if the state that it would start from was too large. */
  draft(): Draft | undefined {
    this.advanced();
    const take = this.#take;
    if (take === undefined) return undefined;
    const { confirmedTicks, ended } = this.stage.timeline;
    const last = !take.isFull && take.ticks < confirmedTicks ? this.#blockOf(take, confirmedTicks) : undefined;
    const blocks = [...take.blocks, ...(last ? [last] : [])].map(({ to, hash, tails }): Block => {
      return { type: 'block', to, hash, tails: decode(Tails, tails)!, chains: [], seals: [] };
    });
    const reason = take.isFull ? 'full' : ended ? 'ended' : 'unfinished';
    const end = { type: 'end', reason, result: reason === 'ended' ? this.#result : undefined } as const;
    return {
      file: {
        charter: this.charter,
        premise: this.stage.premise,
        start: take.start,
        blocks,
        endorsements: [...take.endorsements.values()],
        end,
      },
      sealsAt: (stint, tick) => take.seals.get(this.#slotOf(stint, tick)) ?? [],
    };
  }

  /** Returns false if it is known already, or there is no room for it. */
  protected keep(seal: Seal): boolean {
    const take = this.#take;
    if (take === undefined || seal.to <= take.firstTick || (take.isFull && seal.to > take.ticks)) return false;
    const slot = this.#slotOf(seal.stint, seal.to - 1);
    const others = take.seals.get(slot) ?? [];
    if (others.length >= SEALS_PER_LINK || others.some(({ to }) => to === seal.to)) return false;
    take.seals.set(slot, [...others, seal]);
    take.bytes += SEAL_BYTES;
    return true;
  }

  /** Returns false if its stint has one already. */
  protected keepEndorsement(endorsement: Endorsement): boolean {
    const kept = this.#take?.endorsements;
    if (kept === undefined || kept.has(endorsement.stint) || kept.size >= MAX_STINTS) return false;
    kept.set(endorsement.stint, endorsement);
    return true;
  }

  /** It comes after the stint's last seal. */
  protected hasEndorsement(stint: number): boolean {
    return this.#take?.endorsements.has(stint) ?? false;
  }

  #slotOf(stint: number, tick: number): string {
    return `${stint} ${Math.floor(tick / this.charter.linkTicks)}`;
  }

  #begin(): void {
    const start = this.#start();
    const ticks = this.stage.timeline.confirmedTicks;
    const bytes = start?.type === 'keyframe' ? start.keyframe.state.length : 0;
    this.#take = start && {
      start,
      blocks: [],
      seals: new Map(),
      endorsements: new Map(),
      firstTick: ticks,
      ticks,
      bytes,
      isFull: false,
    };
  }

  #start(): Start | undefined {
    const { log, runner, timeline } = this.stage;
    const tick = timeline.confirmedTicks;
    if (tick === 0 && log.stints.every(({ id, knownFrom, ended }, place) => id === place && !knownFrom && !ended)) {
      const founders = log.stints.map(({ peer, profile, seats }) => ({ peer, profile, seats }));
      return { type: 'founding', founders, constantsHash: runner.baseHash >>> 0 };
    }
    const keyframe = this.stage.keyframe();
    // Unlike a keyframe for a follower, this includes a peer that has just seated itself, whom no entry admits.
    const stints = log.stints.map((stint) => stint.recordAt(tick));
    return keyframe && { type: 'keyframe', keyframe: { ...keyframe, log: { ...keyframe.log, stints } } };
  }

  /** Undefined if it does not fit. */
  #blockOf(take: Take, to: number): Kept | undefined {
    const excerpt = this.stage.excerpt(take.ticks, to);
    const tails = copyOf(encode(Tails, excerpt.tails));
    take.isFull = take.bytes + tails.length + BLOCK_BYTES > MAX_RECORDING_BYTES;
    return take.isFull ? undefined : { to, hash: excerpt.hash, tails };
  }
}

/** Undefined for a result that is too large or is not plain data. Playing the replay still gives it. */
export function encodeResult(result: unknown): Uint8Array | undefined {
  try {
    const bytes = encodeValue(result, 'the result', { sortKeys: true });
    return bytes.length <= MAX_RESULT_BYTES ? bytes : undefined;
  } catch {
    return undefined;
  }
}
