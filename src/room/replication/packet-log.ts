// Which rows a packet held, kept until it is acknowledged or given up.
import { grown } from './history.js';

/** An entry is the place of a word in a set of rows, the rows of it that were sent, and those of them that had left. */
export const LOG_STRIDE = 3;

export class PacketLog {
  serial = 0;
  snapshot = 0;
  /** For each sheet: its number, where its entries end, and the entries. */
  words = new Int32Array(16);
  length = 0;
  #sheetAt = 0;

  beginSheet(sheet: number): void {
    this.#sheetAt = this.length;
    this.add(sheet, 0, 0);
  }

  add(first: number, second: number, third: number): void {
    if (this.length + LOG_STRIDE > this.words.length) this.words = grown(this.words, 2 * this.words.length);
    const { words, length } = this;
    words[length] = first;
    words[length + 1] = second;
    words[length + 2] = third;
    words[this.#sheetAt + 1] = this.length += LOG_STRIDE;
  }
}
