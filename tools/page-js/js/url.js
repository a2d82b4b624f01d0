// URL and URLSearchParams, on the host's parser.

import { extend, host } from "./host.js";

export const URL_PARTS = [
  "href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash",
];

const ON_CHANGE = Symbol("onChange");
const PAIRS = Symbol("pairs");

/** The list of names and values that URLSearchParams, Headers and FormData each are. */
export class Pairs {
  [PAIRS] = [];

  constructor(init) {
    for (const [name, value] of init?.[Symbol.iterator] ? init : Object.entries(init ?? {})) this.append(name, value);
  }
  append(name, value) {
    this[PAIRS].push([this.keyOf(name), String(value)]);
    this[ON_CHANGE]?.();
  }
  delete(name) {
    this[PAIRS] = this[PAIRS].filter(([known]) => known !== this.keyOf(name));
    this[ON_CHANGE]?.();
  }
  set(name, value) {
    const place = this[PAIRS].findIndex(([known]) => known === this.keyOf(name));
    this.delete(name);
    this[PAIRS].splice(place < 0 ? Infinity : place, 0, [this.keyOf(name), String(value)]);
    this[ON_CHANGE]?.();
  }
  getAll(name) {
    return this[PAIRS].filter(([known]) => known === this.keyOf(name)).map(([, value]) => value);
  }
  get(name) {
    return this.getAll(name)[0] ?? null;
  }
  has(name) {
    return this.getAll(name).length > 0;
  }
  forEach(callback, thisValue) {
    for (const [name, value] of this) callback.call(thisValue, value, name, this);
  }
  entries() {
    return this[PAIRS].values();
  }
  keys() {
    return this.entries().map(([name]) => name);
  }
  values() {
    return this.entries().map(([, value]) => value);
  }
  [Symbol.iterator]() {
    return this.entries();
  }
  keyOf(name) {
    return String(name);
  }
}

export class URLSearchParams extends Pairs {
  constructor(init) {
    super(typeof init === "string" ? host.parseQuery(init.replace(/^\?/, "").toWellFormed()) : init);
  }
  get size() {
    return this[PAIRS].length;
  }
  sort() {
    this[PAIRS].sort(([one], [other]) => (one > other) - (one < other));
    this[ON_CHANGE]?.();
  }
  toString() {
    return this[PAIRS].map((pair) => pair.map((text) => host.encodeQuery(text.toWellFormed())).join("=")).join("&");
  }
}

const HREF = Symbol("href");
const PARAMETERS = Symbol("parameters");

/** The absolute form of `address`, or undefined if it is not a URL. */
export function resolve(address, base) {
  return host.resolveUrl(String(address).toWellFormed(), base === undefined ? base : String(base));
}

export class URL {
  constructor(address, base) {
    this[HREF] = resolve(address, base);
    if (!this[HREF]) throw new TypeError(`Invalid URL: ${address}`);
  }
  static canParse(address, base) {
    return Boolean(resolve(address, base));
  }
  static parse(address, base) {
    return URL.canParse(address, base) ? new URL(address, base) : null;
  }
  get searchParams() {
    this[PARAMETERS] ??= Object.assign(new URLSearchParams(this.search), {
      [ON_CHANGE]: () => (this[HREF] = host.setUrlPart(this[HREF], "search", String(this[PARAMETERS]))),
    });
    return this[PARAMETERS];
  }
  toString() {
    return this.href;
  }
  toJSON() {
    return this.href;
  }
}

for (const part of URL_PARTS) {
  extend(URL.prototype, {
    get [part]() {
      return host.urlPart(this[HREF], part);
    },
    set [part](value) {
      this[HREF] = host.setUrlPart(this[HREF], part, String(value).toWellFormed());
      if (this[PARAMETERS]) this[PARAMETERS][PAIRS] = host.parseQuery(this.search.slice(1));
    },
  });
}
