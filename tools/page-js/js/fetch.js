// `fetch`, and the classes around it.

import { Blob, TextDecoder, toBytes } from "./encoding.js";
import { EventTarget, fire } from "./events.js";
import { host } from "./host.js";
import { ReadableStream } from "./streams.js";
import { later, newTask } from "./tasks.js";
import { Pairs, resolve } from "./url.js";

export class Headers extends Pairs {
  get(name) {
    return this.has(name) ? this.getAll(name).join(", ") : null;
  }
  keyOf(name) {
    return String(name).toLowerCase();
  }
}

export class AbortSignal extends EventTarget {
  aborted = false;
  reason = undefined;

  static timeout(delay) {
    const signal = new AbortSignal();
    later(() => abort(signal, new DOMException("the time is up", "TimeoutError")), delay);
    return signal;
  }
  static any(signals) {
    const signal = new AbortSignal();
    for (const each of signals) {
      if (each.aborted) abort(signal, each.reason);
      each.addEventListener("abort", () => abort(signal, each.reason));
    }
    return signal;
  }
  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
}

function abort(signal, reason = new DOMException("the operation was aborted", "AbortError")) {
  if (signal.aborted) return;
  Object.assign(signal, { aborted: true, reason });
  fire(signal, "abort");
}

export class AbortController {
  signal = new AbortSignal();

  abort(reason) {
    abort(this.signal, reason);
  }
}

export class Request {
  constructor(input, init) {
    const model = input instanceof Request ? input : { url: input };
    this.url = resolve(model.url, document.baseURI) ?? String(model.url);
    this.method = (init?.method ?? model.method ?? "GET").toUpperCase();
    this.headers = new Headers(init?.headers ?? model.headers);
    this.signal = init?.signal ?? model.signal ?? new AbortSignal();
  }
  clone() {
    return new Request(this);
  }
}

export class Response {
  #bytes;

  constructor(body, { status = 200, statusText = "", headers, url = "", redirected = false } = {}) {
    this.#bytes = toBytes(body ?? "");
    Object.assign(this, { status, statusText, url, redirected, ok: status >= 200 && status < 300 });
    this.headers = new Headers(headers);
  }
  static json(value, init) {
    return new Response(JSON.stringify(value), init);
  }
  get body() {
    return new ReadableStream({ start: (controller) => (controller.enqueue(this.#bytes), controller.close()) });
  }
  clone() {
    return new Response(this.#bytes, this);
  }
  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }
  async blob() {
    return new Blob([this.#bytes], { type: this.headers.get("content-type") ?? "" });
  }
  async text() {
    return new TextDecoder().decode(this.#bytes);
  }
  async json() {
    return JSON.parse(await this.text());
  }
}

/** The host's answer to a request: its `status`, `url`, `redirected`, `headers` and `body`. */
export function send({ method, url, headers, signal }) {
  return new Promise((fulfil, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    const settle = (answer) => (answer ? fulfil(answer) : reject(new TypeError("Failed to fetch")));
    host.fetch(newTask(settle), method, url, [...headers]);
  });
}

export async function fetch(input, init) {
  const answer = await send(new Request(input, init));
  return new Response(answer.body, answer);
}
