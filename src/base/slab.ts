// Small arrays cut from larger ones. An array with a buffer of its own costs thirty times as much as a view.

const SLAB_BYTES = 16 * 1024;
const MAX_CUT_BYTES = SLAB_BYTES / 8;
/** So that an array of any kind of number can be laid over a cut. */
const ALIGNMENT_BYTES = 8;

export class Slab {
  #bytes = new Uint8Array(0);
  #buffer = this.#bytes.buffer;
  #usedBytes = 0;

  /** Zeroed, and never given out again. Whoever keeps it keeps its neighbours in memory too. */
  cut(length: number): Uint8Array {
    if (length > MAX_CUT_BYTES) return new Uint8Array(length);
    // A buffer that was transferred to a worker has no length, and is replaced like a full one.
    if (this.#usedBytes + length >= this.#bytes.length) {
      this.#bytes = new Uint8Array(SLAB_BYTES);
      this.#buffer = this.#bytes.buffer;
      this.#usedBytes = 0;
    }
    const start = this.#usedBytes;
    this.#usedBytes += ALIGNMENT_BYTES * Math.ceil(length / ALIGNMENT_BYTES);
    return new Uint8Array(this.#buffer, start, length);
  }

  copyOf(bytes: Uint8Array): Uint8Array {
    const copy = this.cut(bytes.length);
    copy.set(bytes);
    return copy;
  }
}

/** For bytes that are only passing through, so that no peer, link or lane needs a slab of its own. */
export const SHORT_LIVED = /* @__PURE__ */ new Slab();
