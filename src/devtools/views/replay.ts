// Scrubbing through this match so far, or through a file. The live match goes on meanwhile.
import type { Game } from '../../game/types.js';
import { portableEnv } from '../../platform/browser/portable.js';
import { MAX_RECORDING_BYTES } from '../../sync/replay/parts.js';
import { Playback } from '../../sync/replay/playback.js';
import { showBytes } from '../format.js';
import { button, download, element, hint, setText } from '../widgets/dom.js';
import { Tree } from '../widgets/tree.js';
import type { View } from './view.js';

/** A recording, with room for its first state and its signatures. */
const MAX_FILE_BYTES = 2 * MAX_RECORDING_BYTES;

export class ReplayView implements View {
  readonly title = 'Replay';
  readonly root: HTMLElement;
  readonly #game: Game;
  readonly #problem = element('p', { className: 'problem', role: 'alert' });
  readonly #name = element('h2');
  readonly #position = element('span', { className: 'position' });
  readonly #slider = element('input', { type: 'range', ariaLabel: 'Tick', className: 'scrubber' });
  readonly #play = button('Play', () => this.#togglePlay());
  readonly #tree = new Tree();
  readonly #idle: HTMLElement;
  readonly #player: HTMLElement;
  #loaded: { replay: Playback; bytes: Uint8Array } | undefined;
  /** Only the latest is waited for. */
  #loads = 0;
  #isShown = false;

  constructor(game: Game, record: (() => Promise<Uint8Array>) | undefined) {
    this.#game = game;
    const picker = element('input', { type: 'file', hidden: true, ariaLabel: 'Replay file' });
    picker.onchange = () => {
      const file = picker.files?.[0];
      // So that the same file can be chosen again.
      picker.value = '';
      if (file) void this.#load(file.name, () => read(file));
    };
    const sources = [button('Open a file…', () => picker.click()), picker];
    if (record) sources.unshift(button('This match so far', () => void this.#load('This match', record)));
    this.#slider.oninput = () => this.#seek(this.#slider.valueAsNumber);
    const step = (label: string, ariaLabel: string, ticks: number): HTMLElement =>
      Object.assign(
        button(label, () => this.#seek(this.#loaded!.replay.ticks + ticks)),
        { ariaLabel },
      );
    const save = button('Save', () => download(`${game.name}.replay`, this.#loaded!.bytes));
    const leave = button('Back to live', () => {
      sources[0]!.focus();
      this.close();
    });
    this.#idle = hint(`Choose a replay of “${game.name}” to see its state at any tick. Play goes on meanwhile.`);
    this.#player = element(
      'div',
      { hidden: true },
      element('div', { className: 'bar' }, this.#name, save, leave),
      this.#slider,
      element(
        'div',
        { className: 'bar' },
        step('−1', 'One tick back', -1),
        this.#play,
        step('+1', 'One tick on', 1),
        this.#position,
      ),
      this.#tree.root,
    );
    this.root = element(
      'div',
      {},
      element('div', { className: 'bar' }, ...sources),
      this.#problem,
      this.#idle,
      this.#player,
    );
  }

  get shown(): Playback | undefined {
    return this.#isShown ? this.#loaded?.replay : undefined;
  }

  refresh(): void {
    const replay = this.#loaded?.replay;
    this.#player.hidden = replay === undefined;
    this.#idle.hidden = replay !== undefined;
    if (replay === undefined) return;
    this.#slider.valueAsNumber = replay.ticks;
    setText(this.#position, `Tick ${replay.ticks} of ${replay.length}${replay.cutShort ? ', cut short' : ''}`);
    setText(this.#play, replay.paused ? 'Play' : 'Pause');
    this.#tree.show(replay.state);
  }

  setShown(isShown: boolean): void {
    this.#isShown = isShown;
    if (this.#loaded) this.#loaded.replay.paused = true;
  }

  close(): void {
    this.#loads++;
    void this.#loaded?.replay.leave();
    this.#loaded = undefined;
    this.refresh();
  }

  /** One that fails leaves the last replay as it was. */
  async #load(name: string, source: () => Promise<Uint8Array>): Promise<void> {
    const load = ++this.#loads;
    const complain = (error: unknown): void =>
      setText(this.#problem, `${name}: ${error instanceof Error ? error.message : String(error)}`);
    try {
      const bytes = await source();
      if (load !== this.#loads) return;
      const replay = new Playback(portableEnv, this.#game, bytes, { paused: true });
      replay.on('finish', () => (replay.paused = true));
      replay.on('error', (error) => {
        complain(error);
        this.close();
      });
      this.close();
      this.#loaded = { replay, bytes };
      Object.assign(this.#slider, { min: replay.firstTick, max: replay.length });
      setText(this.#name, name);
      setText(this.#problem, '');
      this.refresh();
    } catch (error) {
      complain(error);
    }
  }

  #seek(ticks: number): void {
    const { replay } = this.#loaded!;
    replay.paused = true;
    replay.seek(ticks);
    this.refresh();
  }

  #togglePlay(): void {
    const { replay } = this.#loaded!;
    if (replay.ticks === replay.length) replay.seek(replay.firstTick);
    replay.paused = !replay.paused;
    this.refresh();
  }
}

async function read(file: File): Promise<Uint8Array> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`No replay is as large as ${showBytes(file.size)}. Choose another file.`);
  return new Uint8Array(await file.arrayBuffer());
}
