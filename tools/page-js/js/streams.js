// Enough of ReadableStream to read a response's body, or what a server-rendered page pushes to its framework.

export class ReadableStream {
  #chunks = [];
  /** Once the stream has ended, gives what each later read settles with. */
  #ending;
  #changed = Promise.withResolvers();
  #pull;

  constructor(source = {}) {
    const end = (ending) => this.#change(() => (this.#ending ??= ending));
    const controller = {
      enqueue: (chunk) => this.#change(() => this.#chunks.push(chunk)),
      close: () => end(() => ({ done: true, value: undefined })),
      error: (reason) => end(() => Promise.reject(reason)),
    };
    this.#pull = () => source.pull?.(controller);
    source.start?.(controller);
  }
  getReader() {
    return { read: () => this.#read(), cancel: async () => {}, releaseLock() {} };
  }
  async *[Symbol.asyncIterator]() {
    for (let next; !(next = await this.#read()).done; ) yield next.value;
  }

  #change(apply) {
    apply();
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }
  async #read() {
    while (!this.#chunks.length && !this.#ending) await Promise.all([this.#changed.promise, this.#pull()]);
    return this.#chunks.length ? { done: false, value: this.#chunks.shift() } : this.#ending();
  }
}
