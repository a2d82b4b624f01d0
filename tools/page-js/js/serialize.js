// Nodes to HTML.

import { CONTENT, Node, shadowRoots } from "./linkedom.js";

const { ELEMENT_NODE, TEXT_NODE } = Node;
const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
const RAW_TEXT = new Set("iframe noembed noframes noscript script style xmp".split(" "));
const REFERENCES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const reference = (character) => REFERENCES[character];
const escapeText = (text) => text.replace(/[&<>]/g, reference);
const escapeValue = (value) => value.replace(/[&"]/g, reference);

/** The tree as scripts see it. */
const asBuilt = {
  children: (node) => (node[CONTENT] ?? node).childNodes,
  rawText: (element) => element.textContent,
  comment: ({ data }) => `<!--${data}-->`,
};

/** The tree as it is drawn: shadow trees take the place of their hosts' children, and slots are filled. */
const asDrawn = {
  children(node) {
    if (node.localName === "slot" && node.assignedNodes) return node.assignedNodes();
    return asBuilt.children(shadowRoots.get(node)?.shadowRoot ?? node);
  },
  rawText(element) {
    const { localName, textContent } = element;
    // A shadow tree's styles would apply to the whole page once it is flattened.
    const isStyle = localName === "style" && element.sheet && !element.getRootNode().host;
    const isData = localName === "script" && /ld\+json/i.test(element.type);
    const rules = isStyle ? element.sheet.cssRules.map((rule) => rule.cssText).join("") : "";
    // Text that a script put here must not end the element and be read as the page's.
    return isStyle || isData ? (textContent + rules).replaceAll("</", "<\\/") : "";
  },
  comment: () => "",
};

// It keeps its own stack, because a page may nest deeper than calls can.
function write(root, view) {
  const [html, waiting] = [[], [...view.children(root)].reverse()];
  while (waiting.length) {
    const node = waiting.pop();
    if (typeof node === "string") html.push(node);
    else if (node.nodeType === TEXT_NODE) html.push(escapeText(node.data));
    else if (node.nodeType !== ELEMENT_NODE) html.push(view.comment(node));
    else {
      const name = node.localName;
      html.push("<", name);
      if (node.hasAttributes()) {
        for (const key of node.getAttributeNames()) html.push(` ${key}="${escapeValue(node.getAttributeNode(key).value)}"`);
      }
      html.push(">");
      if (VOID.has(name)) continue;
      waiting.push(`</${name}>`);
      if (RAW_TEXT.has(name)) html.push(view.rawText(node));
      else for (const child of view.children(node).reverse()) waiting.push(child);
    }
  }
  return html.join("");
}

export const serializeChildren = (node) => write(node, asBuilt);

export const serializePage = (page) => `<!doctype html>${write(page, asDrawn)}`.toWellFormed();
