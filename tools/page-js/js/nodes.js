// What pages expect of every node and LinkeDOM lacks.

import { extend } from "./host.js";
import { CharacterData, DocumentFragment, Element, Node, ParentNode, ShadowRoot } from "./linkedom.js";

const member = (Class, name) => Object.getOwnPropertyDescriptor(Class.prototype, name);

// Frameworks take these getters from Node and call them on any node, but LinkeDOM has them on its subclasses.
for (const [name, Classes] of Object.entries({
  firstChild: [ParentNode],
  lastChild: [ParentNode],
  nextSibling: [Element, CharacterData],
  previousSibling: [Element, CharacterData],
})) {
  extend(Node.prototype, {
    get [name]() {
      return Classes.some((Class) => this instanceof Class) ? this[name] : null;
    },
  });
}

for (const { prototype } of [DocumentFragment, ShadowRoot]) {
  Object.defineProperty(prototype, "textContent", member(Element, "textContent"));
}

const { getElementsByTagName } = ParentNode.prototype;
extend(ParentNode.prototype, {
  getElementsByTagName(name) {
    return name === "*" ? this.querySelectorAll(name) : getElementsByTagName.call(this, name);
  },
  getElementsByClassName(names) {
    const wanted = names.trim().split(/\s+/);
    const hasAll = (element) => element.hasAttribute("class") && wanted.every((name) => element.classList.has(name));
    return this.querySelectorAll("*").filter(hasAll);
  },
});
