// What the event loop in src/tab.rs calls.

import "./elements.js";
import "./nodes.js";
import { document } from "./document.js";
import { appendMarkup } from "./markup.js";
import { loadPage } from "./scripts.js";
import { serializePage } from "./serialize.js";
import { installWindow, nameElements } from "./window.js";

export { wake } from "./tasks.js";

/** Builds the whole tree before any script runs, so that a script that never ends loses none of it. */
export function open(html) {
  installWindow();
  appendMarkup(document, html);
  nameElements();
  loadPage();
}

export const serialize = () => serializePage(document);
