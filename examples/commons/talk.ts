// Names and nearby chat. What arrives is another player's data, so it is checked, bounded and only ever shown as text.
import type { PeerId } from 'playmesh';
import { cleanName } from '../shared/profiles.js';
import type { Commons } from './realm.js';

export const MAX_LINE_LENGTH = 80;
/** How far a voice carries, in metres. */
const EARSHOT = 20;
const KEPT_LINES = 40;

export interface Line {
  /** Undefined for one's own. */
  readonly from: PeerId | undefined;
  readonly name: string;
  readonly text: string;
  readonly atMs: number;
}

export class Talk {
  readonly name: string;
  /** The latest last. */
  readonly lines: Line[] = [];
  readonly #world: Commons;
  /** Of those who are sensed now, and of nobody else. Empty until they have answered. */
  readonly #names = new Map<PeerId, string>();

  constructor(world: Commons, name: string) {
    this.name = name;
    this.#world = world;
    world.on('enter', ({ id }) => {
      this.#names.set(id, '');
      world.send(id, 'who');
    });
    world.on('exit', ({ id }) => this.#names.delete(id));
    world.on('message', ({ from, name: kind, data }) => {
      if (kind === 'who') world.send(from, 'name', name);
      else if (typeof data !== 'string') return;
      else if (kind === 'name' && this.#names.has(from)) this.#names.set(from, cleanName(data));
      else if (kind === 'say') this.#hear(from, this.nameOf(from) ?? 'Someone', data);
    });
  }

  nameOf(id: PeerId): string | undefined {
    const name = this.#names.get(id);
    return name === '' ? undefined : name;
  }

  say(words: string): void {
    const line = this.#hear(undefined, this.name, words);
    if (line) this.#world.broadcast('say', line.text, { radius: EARSHOT, reliable: true });
  }

  #hear(from: PeerId | undefined, name: string, words: string): Line | undefined {
    // Control characters go, and those that reverse the text around them.
    const visible = words.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
    const text = Array.from(visible).slice(0, MAX_LINE_LENGTH).join('');
    if (text === '') return undefined;
    const line = { from, name, text, atMs: performance.now() };
    if (this.lines.push(line) > KEPT_LINES) this.lines.shift();
    return line;
  }
}
