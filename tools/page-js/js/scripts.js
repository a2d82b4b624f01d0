// Runs a page's scripts in the order that a browser would, and those that it inserts later.

import { fire } from "./events.js";
import { extend, host } from "./host.js";
import { Element, HTMLDocument, ParentNode, Range } from "./linkedom.js";
import { parseFragment } from "./markup.js";
import { later, newTask } from "./tasks.js";

const CLASSIC = /^((text|application)\/(x-)?(java|ecma)script)?$/;

/** Scripts and links that a script has made, and that load once they are in the page. */
const unplaced = new Set();

/** Settles when the inserted scripts that must keep their order have run. */
let inOrder = Promise.resolve();

/** What the running script has given to `document.write`. */
let written = "";

const nextTask = () => new Promise((resume) => later(resume));
const download = (url) => new Promise((resume) => host.download(newTask(resume), url));

function kindOf(element) {
  const type = element.type.trim().toLowerCase();
  if (type === "module" || type === "importmap") return type;
  return CLASSIC.test(type) && !element.hasAttribute("nomodule") ? "classic" : null;
}

/** Starts any download. Gives nothing for an element that is not code. */
function prepare(element) {
  const [kind, url] = [kindOf(element), element.src];
  if (!kind || !(url || element.text.trim())) return null;
  return { element, kind, url, number: host.addScript(url), downloaded: url && download(url) };
}

function run({ element, kind, url, number }) {
  const [outer, source] = [document.currentScript, url ? undefined : element.text.toWellFormed()];
  document.currentScript = kind === "classic" ? element : null;
  if (kind === "classic") host.runClassic(number, url || document.baseURI, source);
  else if (kind === "importmap") host.addImportMap(number, document.baseURI, source);
  else runModule(number, url || `${document.baseURI.split("#")[0]}#${number}`, source);
  document.currentScript = outer;
}

async function runModule(number, url, source) {
  try {
    await host.runModule(url, source);
    host.scriptRan(number);
  } catch (error) {
    host.scriptFailed(number, error);
  }
}

async function runWhenDownloaded(script) {
  const hasArrived = await script.downloaded;
  await nextTask();
  run(script);
  if (script.url) fire(script.element, hasArrived ? "load" : "error");
}

/** Runs a script of the page's own markup, and then those in what it wrote. */
async function runParsed(script) {
  const { parentNode, nextSibling } = script.element;
  written = "";
  await runWhenDownloaded(script);
  if (!written || !parentNode) return;
  const fragment = parseFragment(parentNode === document.head ? document.body : parentNode, written);
  const scripts = prepareAll(fragment);
  if (parentNode === document.head) document.body.prepend(fragment);
  else parentNode.insertBefore(fragment, nextSibling?.parentNode === parentNode ? nextSibling : null);
  for (const each of scripts) await runParsed(each);
}

function prepareAll(root) {
  return [...root.getElementsByTagName("script")].filter((element) => "text" in element).flatMap((it) => prepare(it) ?? []);
}

function enter(state) {
  document.readyState = state;
  fire(document, "readystatechange");
}

export async function loadPage() {
  const scripts = prepareAll(document);
  for (const link of document.getElementsByTagName("link")) preload(link);
  const has = ({ element, url, kind }, flag) => (url || kind === "module") && element.hasAttribute(flag);
  const { parsed = [], deferred = [], unordered = [] } = Object.groupBy(scripts, (script) => {
    if (has(script, "async")) return "unordered";
    return script.kind === "module" || has(script, "defer") ? "deferred" : "parsed";
  });

  for (const script of parsed) await runParsed(script);
  const stragglers = unordered.map(runWhenDownloaded);
  enter("interactive");
  for (const script of deferred) await runWhenDownloaded(script);
  await nextTask();
  fire(document, "DOMContentLoaded", { bubbles: true });
  for (const straggler of stragglers) await straggler;
  await nextTask();
  enter("complete");
  fire(globalThis, "load");
  fire(globalThis, "pageshow");
}

function preload(link) {
  if (link.rel === "modulepreload") download(link.href);
}

function loadInserted(element) {
  if (element.localName === "link") {
    preload(element);
    // Styles are not fetched, but a bundler's loader waits for them.
    return later(() => fire(element, "load"));
  }
  const script = prepare(element);
  if (!script) return;
  if (!script.url && script.kind !== "module") run(script);
  else if (element.async) runWhenDownloaded(script);
  else inOrder = inOrder.then(() => runWhenDownloaded(script));
}

const { createElement } = HTMLDocument.prototype;
const { insertBefore } = ParentNode.prototype;
const { cloneNode } = Element.prototype;
let isCloning = false;

extend(HTMLDocument.prototype, {
  createElement(name, options) {
    const element = createElement.call(this, String(name).toLowerCase(), options);
    if (!isCloning && (element.localName === "script" || element.localName === "link")) {
      unplaced.add(element);
      Object.defineProperty(element, "async", { value: true, writable: true, configurable: true });
    }
    return element;
  },
  write(...pieces) {
    written += pieces.join("");
  },
  writeln(...pieces) {
    this.write(...pieces, "\n");
  },
});

extend(Element.prototype, {
  /** A copy of a script does not run again. */
  cloneNode(deep) {
    const wasCloning = isCloning;
    isCloning = true;
    try {
      return cloneNode.call(this, deep);
    } finally {
      isCloning = wasCloning;
    }
  },
});

extend(ParentNode.prototype, {
  insertBefore(node, before) {
    insertBefore.call(this, node, before);
    if (unplaced.size && this.isConnected) {
      for (const element of unplaced) if (element.isConnected && unplaced.delete(element)) loadInserted(element);
    }
    return node;
  },
});

extend(Range.prototype, {
  createContextualFragment(html) {
    const fragment = parseFragment(this.commonAncestorContainer ?? document, html);
    for (const script of fragment.getElementsByTagName("script")) unplaced.add(script);
    return fragment;
  },
});
