// What page-js takes from LinkeDOM. Its public entry hides the classes that are extended here.

export * as elementClasses from "linkedom/shared/html-classes.js";
export { CONTENT, CUSTOM_ELEMENTS, MUTATION_OBSERVER } from "linkedom/shared/symbols.js";
export { registerHTMLClass } from "linkedom/shared/register-html-class.js";
export { shadowRoots } from "linkedom/shared/shadow-roots.js";
export { DOMTokenList } from "linkedom/dom/token-list.js";
export { HTMLDocument } from "linkedom/html/document.js";
export { Attr } from "linkedom/interface/attr.js";
export { CharacterData } from "linkedom/interface/character-data.js";
export { Comment } from "linkedom/interface/comment.js";
export { CSSStyleDeclaration } from "linkedom/interface/css-style-declaration.js";
export { CustomElementRegistry } from "linkedom/interface/custom-element-registry.js";
export { Document } from "linkedom/interface/document.js";
export { DocumentFragment } from "linkedom/interface/document-fragment.js";
export { DocumentType } from "linkedom/interface/document-type.js";
export { Element } from "linkedom/interface/element.js";
export { MutationObserverClass } from "linkedom/interface/mutation-observer.js";
export { NamedNodeMap } from "linkedom/interface/named-node-map.js";
export { Node } from "linkedom/interface/node.js";
export { NodeList } from "linkedom/interface/node-list.js";
export { Range } from "linkedom/interface/range.js";
export { ShadowRoot } from "linkedom/interface/shadow-root.js";
export { Text } from "linkedom/interface/text.js";
export { ParentNode } from "linkedom/mixin/parent-node.js";
export { SVGElement } from "linkedom/svg/element.js";
