// Events, in place of LinkeDOM's, which have no capture, let a listener's error escape, and cost each node a map.

import { guarded } from "./host.js";

const LISTENERS = Symbol("listeners");
const PATH = Symbol("path");
const IS_HALTED = Symbol("halted");
const [NONE, CAPTURING_PHASE, AT_TARGET, BUBBLING_PHASE] = [0, 1, 2, 3];

export class Event {
  constructor(type, init) {
    Object.assign(this, { bubbles: false, cancelable: false, composed: false }, init);
    this.type = type;
    this.target = this.currentTarget = null;
    this.eventPhase = NONE;
    this.cancelBubble = this.defaultPrevented = this.isTrusted = false;
    this.timeStamp = performance.now();
  }
  initEvent(type, bubbles = false, cancelable = false) {
    Object.assign(this, { type, bubbles, cancelable });
  }
  initCustomEvent(type, bubbles, cancelable, detail) {
    this.initEvent(type, bubbles, cancelable);
    this.detail = detail;
  }
  composedPath() {
    return this[PATH] ?? [];
  }
  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }
  stopPropagation() {
    this.cancelBubble = true;
  }
  stopImmediatePropagation() {
    this.cancelBubble = this[IS_HALTED] = true;
  }
}

const captures = (options) => Boolean(typeof options === "object" ? options?.capture : options);

// These are also called bare, as functions of the window, and then have no `this`.
export class EventTarget {
  addEventListener(type, callback, options) {
    const [target, capture] = [this ?? globalThis, captures(options)];
    const listeners = (target[LISTENERS] ??= new Map()).get(type) ?? [];
    const isKnown = listeners.some((known) => known.callback === callback && known.capture === capture);
    if (!callback || isKnown || options?.signal?.aborted) return;
    target[LISTENERS].set(type, [...listeners, { callback, capture, once: options?.once }]);
    options?.signal?.addEventListener("abort", () => target.removeEventListener(type, callback, capture));
  }

  removeEventListener(type, callback, options) {
    const [byType, capture] = [(this ?? globalThis)[LISTENERS], captures(options)];
    const isOther = (known) => known.callback !== callback || known.capture !== capture;
    byType?.set(type, byType.get(type)?.filter(isOther));
  }

  dispatchEvent(event) {
    const path = [];
    for (let node = this ?? globalThis; node; node = node._getParent?.() ?? (event.composed && node.host)) {
      path.push(node);
    }
    const [target, ...above] = (event[PATH] = path);
    event.target = target;
    above.toReversed().forEach((node) => notify(node, event, CAPTURING_PHASE));
    notify(target, event, AT_TARGET);
    if (event.bubbles) above.forEach((node) => notify(node, event, BUBBLING_PHASE));
    Object.assign(event, { currentTarget: null, eventPhase: NONE, cancelBubble: false, [IS_HALTED]: false });
    return !event.defaultPrevented;
  }
}

function notify(target, event, phase) {
  if (event.cancelBubble) return;
  event.currentTarget = target;
  event.eventPhase = phase;
  if (phase !== CAPTURING_PHASE) guarded(runHandler, target, event);
  for (const { callback, capture, once } of target[LISTENERS]?.get(event.type) ?? []) {
    if (event[IS_HALTED]) return;
    if (phase === (capture ? BUBBLING_PHASE : CAPTURING_PHASE)) continue;
    if (once) target.removeEventListener(event.type, callback, capture);
    if (typeof callback === "function") guarded(callback, target, event);
    else guarded(callback.handleEvent, callback, event);
  }
}

/** Runs an `onload` property or attribute. The properties that LinkeDOM defines add listeners instead. */
function runHandler(event) {
  const name = `on${event.type}`;
  if (Object.hasOwn(this, name) && this[name]) return this[name](event);
  const source = (this === globalThis ? document.body : this).getAttribute?.(name);
  if (source) new Function("event", source).call(this, event);
}

export function fire(target, type, init) {
  EventTarget.prototype.dispatchEvent.call(target, new Event(type, init));
}
