// What pages expect of elements and LinkeDOM lacks.

import { extend, ignore } from "./host.js";
import { CONTENT, DOMTokenList, Element, elementClasses, registerHTMLClass } from "./linkedom.js";
import { resolve, URL, URL_PARTS } from "./url.js";

/** The elements whose classes LinkeDOM defines but does not use. */
const UNREGISTERED = {
  Audio: ["audio"], Body: ["body"], Div: ["div"], Form: ["form"], Head: ["head"], Html: ["html"], Label: ["label"],
  Span: ["span"], Table: ["table"], TableCell: ["td", "th"], TableRow: ["tr"], Video: ["video"],
};

const prototypeOf = (name) => elementClasses[`HTML${name}Element`].prototype;
const childrenNamed = (parent, ...names) => parent.children.filter((child) => names.includes(child.localName));

for (const [name, tags] of Object.entries(UNREGISTERED)) registerHTMLClass(tags, prototypeOf(name).constructor);

function reflect(name, property, attribute, read) {
  extend(prototypeOf(name), {
    get [property]() {
      const value = this.getAttribute(attribute);
      return value ? read(value) : "";
    },
    set [property](value) {
      this.setAttribute(attribute, value);
    },
  });
}

const ADDRESSES = { Anchor: "href", Form: "action", Image: "src", Link: "href", Script: "src", Video: "src" };
for (const [name, key] of Object.entries(ADDRESSES)) {
  reflect(name, key, key, (address) => resolve(address, document.baseURI) ?? address);
}
reflect("Label", "htmlFor", "for", String);

for (const part of URL_PARTS.slice(1)) {
  extend(prototypeOf("Anchor"), {
    get [part]() {
      return URL.parse(this.href)?.[part] ?? "";
    },
    set [part](value) {
      this.href = Object.assign(new URL(this.href), { [part]: value });
    },
  });
}

const { cloneNode, getAttribute } = Element.prototype;
const innerText = Object.getOwnPropertyDescriptor(Element.prototype, "innerText").get;
const templatesIn = (element) => (element[CONTENT] ? [element] : element.getElementsByTagName("template"));

extend(Element.prototype, {
  /** LinkeDOM's copy of a template leaves out its content. */
  cloneNode(deep) {
    const copy = cloneNode.call(this, deep);
    const originals = deep ? templatesIn(this) : [];
    if (originals.length) templatesIn(copy).forEach((it, at) => it[CONTENT]?.append(originals[at][CONTENT].cloneNode(true)));
    return copy;
  },
  getAttribute(name) {
    return name === "class" && !this.hasAttribute(name) ? null : getAttribute.call(this, name);
  },
  get innerText() {
    return innerText.call(this);
  },
  set innerText(text) {
    const lines = String(text ?? "").split("\n");
    this.replaceChildren(...lines.flatMap((line) => [document.createElement("br"), line]).slice(1));
  },
  // Nothing is laid out, so nothing has a size or scrolls.
  getClientRects: () => [],
  getAnimations: () => [],
  scroll: ignore,
  scrollBy: ignore,
  scrollTo: ignore,
  scrollIntoView: ignore,
  ...Object.fromEntries(
    ["client", "offset", "scroll"].flatMap((box) => ["Width", "Height", "Top", "Left"].map((side) => [box + side, 0])),
  ),
});

extend(prototypeOf("Link"), { relList: { supports: () => true } });

extend(DOMTokenList.prototype, {
  item(index) {
    return [...this][index] ?? null;
  },
  toString() {
    return this.value;
  },
});

extend(prototypeOf("Select"), {
  get value() {
    return (this.options.find((option) => option.selected) ?? this.options[0])?.value ?? "";
  },
  set value(value) {
    for (const option of this.options) option.toggleAttribute("selected", option.value === String(value));
  },
});

extend(prototypeOf("Form"), {
  get elements() {
    return this.querySelectorAll("button, fieldset, input, output, select, textarea");
  },
  reset: ignore,
  submit: ignore,
});

for (const name of ["Audio", "Video"]) {
  extend(prototypeOf(name), { canPlayType: () => "", load: ignore, pause: ignore, play: async () => {} });
}

function insertNew(parent, name, before) {
  return (before?.parentNode ?? parent).insertBefore(document.createElement(name), before);
}

// Table sections have no class of their own in LinkeDOM, and what they need is part of what a table has.
registerHTMLClass(["thead", "tbody", "tfoot"], prototypeOf("Table").constructor);
extend(prototypeOf("Table"), {
  get tBodies() {
    return childrenNamed(this, "tbody");
  },
  get rows() {
    return [this, ...childrenNamed(this, "thead", "tbody", "tfoot")].flatMap((part) => childrenNamed(part, "tr"));
  },
  createTBody() {
    return insertNew(this, "tbody");
  },
  createTHead() {
    return childrenNamed(this, "thead")[0] ?? insertNew(this, "thead", this.tBodies[0]);
  },
  insertRow(index = -1) {
    const section = this.localName === "table" ? (this.tBodies.at(-1) ?? this.createTBody()) : this;
    return insertNew(section, "tr", index < 0 ? null : this.rows[index]);
  },
});

extend(prototypeOf("TableRow"), {
  get cells() {
    return childrenNamed(this, "td", "th");
  },
  insertCell(index = -1) {
    return insertNew(this, "td", this.cells[index]);
  },
});
