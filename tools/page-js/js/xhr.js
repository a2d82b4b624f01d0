// XMLHttpRequest, which is always asynchronous here.

import { Blob } from "./encoding.js";
import { EventTarget, fire } from "./events.js";
import { AbortController, Headers, Request, send } from "./fetch.js";
import { host } from "./host.js";

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };

export class XMLHttpRequest extends EventTarget {
  readyState = STATES.UNSENT;
  status = 0;
  statusText = "";
  responseType = "";
  responseText = "";
  responseURL = "";
  response = null;
  withCredentials = false;
  upload = new EventTarget();
  onloadend = null;
  #request;
  #controller;
  #headers = new Headers();

  open(method, url, isAsynchronous = true) {
    if (!isAsynchronous) throw new DOMException("page-js has no synchronous requests", "NotSupportedError");
    this.#controller = new AbortController();
    this.#request = new Request(url, { method, signal: this.#controller.signal });
    this.#enter(STATES.OPENED);
  }
  setRequestHeader(name, value) {
    this.#request.headers.append(name, value);
  }
  overrideMimeType() {}
  send() {
    const failed = (error) => this.#end(error.name === "AbortError" ? "abort" : "error");
    send(this.#request).then((answer) => this.#receive(answer), failed);
  }
  abort() {
    this.#controller?.abort();
  }
  getResponseHeader(name) {
    return this.#headers.get(name);
  }
  getAllResponseHeaders() {
    return [...this.#headers].map(([name, value]) => `${name}: ${value}\r\n`).join("");
  }

  #receive({ status, url, headers, body }) {
    Object.assign(this, { status, responseURL: url });
    this.#headers = new Headers(headers);
    this.#enter(STATES.HEADERS_RECEIVED);
    this.response = this.#decode(body, this.#headers.get("content-type") ?? "");
    this.#end("load");
  }
  #decode(body, type) {
    if (this.responseType === "arraybuffer") return body.buffer;
    if (this.responseType === "blob") return new Blob([body], { type });
    this.responseText = host.decodeText(body, type);
    if (this.responseType === "document") return new DOMParser().parseFromString(this.responseText, "text/html");
    try {
      return this.responseType === "json" ? JSON.parse(this.responseText) : this.responseText;
    } catch {
      return null;
    }
  }
  #enter(state) {
    this.readyState = state;
    fire(this, "readystatechange");
  }
  #end(outcome) {
    this.#enter(STATES.DONE);
    fire(this, outcome);
    fire(this, "loadend");
  }
}

Object.assign(XMLHttpRequest, STATES);
Object.assign(XMLHttpRequest.prototype, STATES);
