// Messages within the page, which schedulers use to start a task at once.

import { EventTarget, fire } from "./events.js";
import { later } from "./tasks.js";

function post(target, data) {
  later(() => fire(target, "message", { data, origin: location.origin, source: globalThis }));
}

export const postMessage = (data) => post(globalThis, data);

class MessagePort extends EventTarget {
  #peer;

  constructor(peer) {
    super();
    if (peer) [this.#peer, peer.#peer] = [peer, this];
  }
  postMessage(data) {
    post(this.#peer, data);
  }
  start() {}
  close() {}
}

export class MessageChannel {
  port1 = new MessagePort();
  port2 = new MessagePort(this.port1);
}

export function structuredClone(value) {
  const copies = new Map();
  const copy = (original) => {
    if (typeof original !== "object" || original === null) return original;
    if (copies.has(original)) return copies.get(original);
    if (original instanceof Date || original instanceof RegExp) return new original.constructor(original);
    if (original instanceof ArrayBuffer || ArrayBuffer.isView(original)) return original.slice();
    const made = new ([Array, Map, Set].find((kind) => original instanceof kind) ?? Object)();
    copies.set(original, made);
    if (made instanceof Map) original.forEach((item, key) => made.set(copy(key), copy(item)));
    else if (made instanceof Set) original.forEach((item) => made.add(copy(item)));
    else for (const [key, item] of Object.entries(original)) made[key] = copy(item);
    return made;
  };
  return copy(value);
}
