// What a client's screen shows: others' rows and values at one moment of the past, and its own rows as predicted.
import type { RoomPlay } from '../play.js';
import { type Bundle, bundlesOf } from '../replication/bundle.js';
import type { Version } from '../replication/bundle-stream.js';
import { Painter } from './painter.js';
import type { Known, Prediction } from './prediction.js';

export class Picture {
  readonly #play: RoomPlay;
  readonly #known: Known;
  readonly #prediction: Prediction | undefined;
  readonly #painter: Painter;
  readonly #bundles: readonly Bundle[];
  readonly #shown: (Version | undefined)[] = [];
  /** A game without tables keeps its players in plain values, so those are what prediction is for. */
  readonly #predictsValues: boolean;

  constructor(play: RoomPlay, known: Known, prediction: Prediction | undefined) {
    const { screen, game } = play;
    this.#play = play;
    this.#known = known;
    this.#prediction = prediction;
    this.#painter = new Painter(known.replica, screen.state, ({ kind }) => kind === 'table' || kind === 'scalar');
    this.#bundles = bundlesOf(game.state);
    this.#predictsValues = prediction !== undefined && known.replica.sheets.every(({ kind }) => kind !== 'own');
  }

  /** `time` is in snapshots. */
  paint(time: number): void {
    const { screen } = this.#play;
    screen.beforeChange();
    this.#painter.paint(time, true, ({ field }) => !this.#prediction?.ownRows.paintedFields.has(field));
    this.#paintBundle(0, this.#known.bundles[0]!.newest);
    if (this.#predictsValues) this.#bundles[1]!.copy(this.#prediction!.state, screen.state);
    else this.#paintBundle(1, this.#known.bundles[1]!.at(time));
    this.#prediction?.ownRows.paint();
  }

  paintLast(): void {
    const { replica, bundles } = this.#known;
    new Painter(replica, this.#play.screen.state, ({ kind }) => kind !== 'random').paint(
      replica.snapshot,
      false,
      () => false,
    );
    bundles.forEach(({ newest }, index) => this.#paintBundle(index, newest));
  }

  #paintBundle(index: number, version: Version): void {
    const bundle = this.#bundles[index]!;
    const { state } = this.#play.screen;
    // A peer that hosted before has the constants already, and they are locked.
    if (this.#shown[index] === version || (bundle.constant && state.isSealed)) return;
    this.#shown[index] = version;
    bundle.unpack(version.bytes, state);
  }
}
