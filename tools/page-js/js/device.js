// What a page may ask of the screen and the browser. The answers are those of one idle desktop window.

import { EventTarget } from "./events.js";
import { ignore } from "./host.js";
import { later } from "./tasks.js";

const [WIDTH, HEIGHT] = [1280, 800];

/** Long enough that a list that grows whenever its end is seen grows only a few times. */
const SIGHTING_MS = 500;

const FEATURES = new Set([
  "all", "screen", "hover:hover", "pointer:fine", "orientation:landscape", "prefers-color-scheme:light",
  "prefers-reduced-motion:no-preference",
]);

function holds(condition) {
  const [, bound, side, amount, unit] = condition.match(/^(min|max)-(width|height):([\d.]+)(px|r?em)$/) ?? [];
  if (!bound) return FEATURES.has(condition);
  const spare = (side === "width" ? WIDTH : HEIGHT) - amount * (unit === "px" ? 1 : 16);
  return bound === "min" ? spare >= 0 : spare <= 0;
}

function matchMedia(media) {
  const conditions = (query) => query.split(/\band\b/).map((part) => part.replace(/\bonly\b|[\s()]/g, ""));
  const matches = media.split(",").some((query) => conditions(query).every(holds));
  return Object.assign(new EventTarget(), { media, matches, addListener: ignore, removeListener: ignore });
}

class ResizeObserver {
  observe() {}
  unobserve() {}
  disconnect() {}
}

class IntersectionObserverEntry {
  constructor(target) {
    this.target = target;
    this.boundingClientRect = this.intersectionRect = target.getBoundingClientRect();
  }
  // Polyfills look for these on the prototype.
  get intersectionRatio() {
    return 1;
  }
  get isIntersecting() {
    return true;
  }
}

/** Everything comes into view, so that content that loads lazily is there to read. */
class IntersectionObserver {
  #callback;
  #targets = new Set();
  thresholds = [0];

  constructor(callback) {
    this.#callback = callback;
  }
  observe(target) {
    const entry = new IntersectionObserverEntry(target);
    this.#targets.add(target);
    later(() => this.#targets.has(target) && this.#callback([entry], this), SIGHTING_MS);
  }
  unobserve(target) {
    this.#targets.delete(target);
  }
  disconnect() {
    this.#targets.clear();
  }
}

export const device = {
  IntersectionObserver,
  IntersectionObserverEntry,
  ResizeObserver,
  matchMedia,
  getComputedStyle: (element) => element.style,
  getSelection: () => ({ rangeCount: 0, removeAllRanges: ignore, toString: () => "" }),
  navigator: {
    userAgent: "Mozilla/5.0 (compatible; page-js)",
    appVersion: "5.0",
    platform: "",
    vendor: "",
    language: "en-US",
    languages: ["en-US", "en"],
    cookieEnabled: true,
    onLine: true,
    maxTouchPoints: 0,
    sendBeacon: () => false,
  },
  screen: { width: WIDTH, height: HEIGHT, availWidth: WIDTH, availHeight: HEIGHT, colorDepth: 24 },
  CSS: { escape: (name) => String(name).replace(/[^\w\u0080-\uffff-]/g, "\\$&"), supports: () => false },
  innerWidth: WIDTH,
  innerHeight: HEIGHT,
  devicePixelRatio: 1,
  pageXOffset: 0,
  pageYOffset: 0,
  scrollX: 0,
  scrollY: 0,
  scroll: ignore,
  scrollBy: ignore,
  scrollTo: ignore,
  alert: ignore,
  focus: ignore,
  confirm: () => false,
  open: () => null,
  prompt: () => null,
};
