// Runs tasks one at a time for each key, in the order given.

export class Turns {
  readonly #queues = new Map<string, { last: Promise<unknown>; length: number }>();

  lengthOf(key: string): number {
    return this.#queues.get(key)?.length ?? 0;
  }

  take<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
    const queue = this.#queues.get(key) ?? { last: Promise.resolve(), length: 0 };
    const result = queue.last.then(task);
    const leave = (): unknown => --queue.length === 0 && this.#queues.delete(key);
    queue.length++;
    queue.last = result.then(leave, leave);
    this.#queues.set(key, queue);
    return result;
  }

  /** Resolves when all that has been asked for so far is done; with a key, all for that key. */
  async finished(key?: string): Promise<void> {
    await (key === undefined
      ? Promise.all([...this.#queues.values()].map(({ last }) => last))
      : this.#queues.get(key)?.last);
  }
}
