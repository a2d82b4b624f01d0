// Makes the global object a window.

import { device } from "./device.js";
import { document } from "./document.js";
import { Blob, TextDecoder, TextEncoder, toBytes } from "./encoding.js";
import { Event, EventTarget } from "./events.js";
import { AbortController, AbortSignal, fetch, Headers, Request, Response } from "./fetch.js";
import { extend, host, ignore } from "./host.js";
import { Intl } from "./intl.js";
import * as dom from "./linkedom.js";
import { DOMParser } from "./markup.js";
import { MessageChannel, postMessage, structuredClone } from "./messages.js";
import { History, location, locationProperty } from "./navigation.js";
import { Storage } from "./storage.js";
import { ReadableStream } from "./streams.js";
import { CSSStyleSheet } from "./style-sheet.js";
import { clocks, timers } from "./tasks.js";
import { NodeFilter, TreeWalker } from "./tree-walker.js";
import { Pairs, URL, URLSearchParams } from "./url.js";
import { XMLHttpRequest } from "./xhr.js";

const DOM_CLASSES = [
  "Attr", "CharacterData", "CSSStyleDeclaration", "Document", "DocumentType", "DOMTokenList", "Element", "HTMLDocument",
  "NamedNodeMap", "Node", "NodeList", "Range", "ShadowRoot", "SVGElement",
];
const EVENT_KINDS = ["Custom", "Error", "Focus", "Input", "Keyboard", "Message", "Mouse", "Pointer", "PopState", "UI"];
const QUIET_LOGS = ["assert", "debug", "dir", "group", "groupCollapsed", "groupEnd", "info", "log", "table", "time", "timeEnd", "trace", "warn"];

class Window extends EventTarget {}

const table = (names, value) => Object.fromEntries(names.map((name) => [name, value(name)]));

/** LinkeDOM's constructors take the document first, and a page's do not. */
const inDocument = (Class) => new Proxy(Class, { construct: (_, values) => new Class(document, values[0] ?? "") });
const factory = (name) =>
  function () {
    return document.createElement(name);
  };

// Pages use this for ids. It is not fit for secrets, and a page here has none to keep.
const crypto = {
  getRandomValues(array) {
    toBytes(array).forEach((_, at, bytes) => (bytes[at] = Math.random() * 256));
    return array;
  },
  randomUUID: () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => ((Math.random() * 16) | 0).toString(16)),
};

export function installWindow() {
  document[dom.CUSTOM_ELEMENTS] = new dom.CustomElementRegistry(document);
  document[dom.MUTATION_OBSERVER] = new dom.MutationObserverClass(document);
  Object.setPrototypeOf(globalThis, Window.prototype);
  extend(globalThis, locationProperty);
  extend(globalThis, {
    ...table(["window", "self", "top", "parent", "frames"], () => globalThis),
    ...table(DOM_CLASSES, (name) => dom[name]),
    ...table(["Comment", "DocumentFragment", "Text"], (name) => inDocument(dom[name])),
    ...table(EVENT_KINDS.map((kind) => `${kind}Event`), () => class extends Event {}),
    ...dom.elementClasses.HTMLClasses,
    ...clocks,
    ...device,
    ...timers,
    ...{ AbortController, AbortSignal, Blob, Headers, ReadableStream, Request, Response, XMLHttpRequest, fetch },
    ...{ CSSStyleSheet, DOMParser, Event, EventTarget, History, NodeFilter, Storage, TreeWalker, Window },
    ...{ Intl, MessageChannel, TextDecoder, TextEncoder, URL, URLSearchParams, crypto, postMessage, structuredClone },
    document,
    Audio: factory("audio"),
    Image: factory("img"),
    File: class extends Blob {},
    FormData: class extends Pairs {},
    HTMLCollection: dom.NodeList,
    MutationObserver: document[dom.MUTATION_OBSERVER].class,
    customElements: document[dom.CUSTOM_ELEMENTS],
    console: { ...table(QUIET_LOGS, () => ignore), error: (...values) => host.reportError(values.find(Error.isError) ?? values[0]) },
    history: new History(),
    localStorage: new Storage(),
    sessionStorage: new Storage(),
    isSecureContext: true,
    name: "",
    origin: location.origin,
    reportError: host.reportError,
  });
}

/** An element's id is also a name on the window, which any variable hides. */
export function nameElements() {
  for (const element of document.querySelectorAll("[id]")) {
    if (!(element.id in globalThis)) extend(Window.prototype, { [element.id]: element });
  }
}
