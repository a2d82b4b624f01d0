// Text and bytes.

import { host } from "./host.js";

export function toBytes(data) {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return data instanceof ArrayBuffer ? new Uint8Array(data) : host.encodeText(String(data).toWellFormed());
}

export class TextEncoder {
  encoding = "utf-8";

  encode(text = "") {
    return toBytes(String(text));
  }
}

export class TextDecoder {
  constructor(label = "utf-8") {
    this.encoding = label;
  }
  decode(data = "") {
    return host.decodeText(toBytes(data), `text/plain; charset=${this.encoding}`);
  }
}

export class Blob {
  #bytes;

  constructor(parts = [], { type = "" } = {}) {
    const pieces = [...parts].map((part) => (part instanceof Blob ? part.#bytes : toBytes(part)));
    this.size = pieces.reduce((size, piece) => size + piece.length, 0);
    this.type = type;
    this.#bytes = new Uint8Array(this.size);
    pieces.reduce((at, piece) => (this.#bytes.set(piece, at), at + piece.length), 0);
  }
  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }
  async text() {
    return new TextDecoder().decode(this.#bytes);
  }
}
