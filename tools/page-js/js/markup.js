// HTML to nodes, by the host's parser. It follows the standard, so frameworks find the tree that they expect.

import { extend, host } from "./host.js";
import { CONTENT, Element, HTMLDocument, ShadowRoot } from "./linkedom.js";
import { serializeChildren } from "./serialize.js";

const SVG = "http://www.w3.org/2000/svg";

// Taken before scripts.js hooks it: a script that comes from markup does not run by being inserted.
const { createElement } = HTMLDocument.prototype;

/** Appends `html` to `root`: as the content of the element named `context`, or without one as a whole page. */
export function appendMarkup(root, html, context) {
  const owner = root.ownerDocument ?? root;
  const parents = [];
  let [parent, element] = [root, null];
  host.parse(String(html).toWellFormed(), context, {
    open(name, isSvg) {
      element = isSvg ? owner.createElementNS(SVG, name) : createElement.call(owner, name);
      parents.push(parent);
      parent.appendChild(element);
      parent = element[CONTENT] ?? element;
    },
    attribute: (name, value) => element.setAttribute(name, value),
    text: (data) => parent.appendChild(owner.createTextNode(data)),
    comment: (data) => parent.appendChild(owner.createComment(data)),
    close: () => (parent = parents.pop()),
  });
  return root;
}

/** The nodes that `html` makes inside `context`. */
export function parseFragment(context, html) {
  const fragment = (context.ownerDocument ?? context).createDocumentFragment();
  const name = context instanceof Element ? context.localName : "body";
  return appendMarkup(fragment, html, "ownerSVGElement" in context && name !== "foreignObject" ? "svg" : name);
}

export class DOMParser {
  parseFromString(markup, type) {
    return appendMarkup(new HTMLDocument(), markup, type === "text/html" ? undefined : "template");
  }
}

for (const { prototype } of [Element, ShadowRoot]) {
  extend(prototype, {
    get innerHTML() {
      return serializeChildren(this);
    },
    set innerHTML(html) {
      (this[CONTENT] ?? this).replaceChildren(parseFragment(this, html ?? ""));
    },
  });
}

extend(Element.prototype, {
  insertAdjacentHTML(position, html) {
    const place = position.toLowerCase();
    const context = place === "beforebegin" || place === "afterend" ? this.parentNode : this;
    this.insertAdjacentElement(place, parseFragment(context, html));
  },
});
