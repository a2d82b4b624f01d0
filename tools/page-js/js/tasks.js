// Whatever waits: timers, frames and answers from the network. The event loop wakes each by its number.

import { host, ignore } from "./host.js";

const FRAME_MS = 16;

const waiting = new Map();
let lastTask = 0;

/** The number of a new task, which runs `callback` when it is woken. */
export function newTask(callback) {
  waiting.set(++lastTask, callback);
  return lastTask;
}

export function wake(task, outcome) {
  const callback = waiting.get(task);
  waiting.delete(task);
  callback?.(outcome);
}

export function later(callback, delay = 0) {
  const task = newTask(callback);
  host.setTimer(task, delay);
  return task;
}

/** The task behind each of the page's timers. A page can cancel only these. */
const pageTimers = new Map();
let lastTimer = 0;

function start(handler, delay, values, repeats) {
  const timer = ++lastTimer;
  const tick = () => {
    if (repeats) pageTimers.set(timer, later(tick, delay));
    else pageTimers.delete(timer);
    if (typeof handler === "function") handler.apply(globalThis, values);
    else (0, eval)(handler);
  };
  pageTimers.set(timer, later(tick, delay));
  return timer;
}

function cancel(timer) {
  const task = pageTimers.get(timer);
  if (pageTimers.delete(timer) && waiting.delete(task)) host.clearTimer(task);
}

// A timer takes some time at least, so that a chain of them comes to the end of the wait.
export const timers = {
  setTimeout: (handler, delay, ...values) => start(handler, Math.max(delay | 0, 1), values),
  setInterval: (handler, delay, ...values) => start(handler, Math.max(delay | 0, 4), values, true),
  requestAnimationFrame: (callback) => start(() => callback(now() - timeOrigin), FRAME_MS),
  requestIdleCallback: (callback) => start(callback, 1, [{ didTimeout: false, timeRemaining: () => 50 }]),
  clearTimeout: cancel,
  clearInterval: cancel,
  cancelAnimationFrame: cancel,
  cancelIdleCallback: cancel,
};

// The event loop skips over waits, so the page's clocks must jump with it.
const realNow = Date.now;
const timeOrigin = realNow();
const now = () => realNow() + host.skippedTime();
Date.now = now;

export const clocks = {
  Date: new Proxy(Date, {
    construct: (real, values, subclass) => Reflect.construct(real, values.length ? values : [now()], subclass),
  }),
  performance: {
    timeOrigin,
    timing: { navigationStart: timeOrigin },
    now: () => now() - timeOrigin,
    mark: ignore,
    measure: ignore,
    clearMarks: ignore,
    clearMeasures: ignore,
    getEntries: () => [],
    getEntriesByName: () => [],
    getEntriesByType: () => [],
  },
};
Date.prototype.constructor = clocks.Date;
