// The page's document, and what pages expect of one and LinkeDOM lacks.

import { Event, EventTarget } from "./events.js";
import { extend } from "./host.js";
import { HTMLDocument } from "./linkedom.js";
import { appendMarkup } from "./markup.js";
import { location, locationProperty } from "./navigation.js";
import { TreeWalker } from "./tree-walker.js";
import { resolve } from "./url.js";

const LISTS = { scripts: "script", forms: "form", images: "img", links: "a[href], area[href]" };

/** Cookies that scripts set. They are never sent, and end with the call. */
const cookies = new Map();

for (const [name, selector] of Object.entries(LISTS)) {
  extend(HTMLDocument.prototype, {
    get [name]() {
      return this.querySelectorAll(selector);
    },
  });
}

extend(HTMLDocument.prototype, {
  all: undefined,
  implementation: {
    createHTMLDocument: (title = "") => Object.assign(appendMarkup(new HTMLDocument(), ""), { title }),
    hasFeature: () => true,
  },
  get head() {
    return this.documentElement?.children.find((child) => child.localName === "head") ?? null;
  },
  get body() {
    return this.documentElement?.children.find((child) => child.localName === "body") ?? null;
  },
  get defaultView() {
    return this === document ? globalThis : null;
  },
  get styleSheets() {
    return this.querySelectorAll("style").flatMap((ownerNode) => (ownerNode.sheet ? Object.assign(ownerNode.sheet, { ownerNode }) : []));
  },
  /** LinkeDOM's name for where an event goes next. */
  _getParent() {
    return this.defaultView;
  },
  adoptNode(node) {
    node.remove?.();
    const walker = new TreeWalker(node);
    for (let each = node; each; each = walker.nextNode()) each.ownerDocument = this;
    return node;
  },
  createEvent: () => new Event(""),
  createTreeWalker: (...settings) => new TreeWalker(...settings),
  getElementsByName(name) {
    return this.querySelectorAll("[name]").filter((element) => element.getAttribute("name") === name);
  },
});

export const document = new HTMLDocument();

extend(document, locationProperty);
extend(document, {
  readyState: "loading",
  currentScript: null,
  characterSet: "UTF-8",
  compatMode: "CSS1Compat",
  contentType: "text/html",
  domain: location.hostname,
  referrer: "",
  hidden: false,
  visibilityState: "visible",
  oninput: null,
  fonts: Object.assign(new EventTarget(), { ready: Promise.resolve(), check: () => true, load: async () => [] }),
  hasFocus: () => true,
  get activeElement() {
    return this.body;
  },
  get scrollingElement() {
    return this.documentElement;
  },
  get URL() {
    return location.href;
  },
  get baseURI() {
    const base = this.head?.getElementsByTagName("base").find((element) => element.hasAttribute("href"));
    return (base && resolve(base.getAttribute("href"), location.href)) ?? location.href;
  },
  get cookie() {
    return [...cookies.values()].join("; ");
  },
  set cookie(text) {
    const pair = String(text).split(";")[0].trim();
    cookies.set(pair.split("=")[0], pair);
  },
});
