// A TreeWalker that follows the live tree from `currentNode`, as template libraries need. LinkeDOM's takes a copy.

export const NodeFilter = {
  FILTER_ACCEPT: 1,
  FILTER_REJECT: 2,
  FILTER_SKIP: 3,
  SHOW_ALL: 0xffffffff,
  SHOW_ELEMENT: 0x1,
  SHOW_TEXT: 0x4,
  SHOW_COMMENT: 0x80,
};

export class TreeWalker {
  constructor(root, whatToShow = NodeFilter.SHOW_ALL, filter = null) {
    Object.assign(this, { root, whatToShow, filter, currentNode: root });
  }

  nextNode() {
    let [node, verdict] = [this.currentNode, NodeFilter.FILTER_SKIP];
    while ((node = (verdict !== NodeFilter.FILTER_REJECT && node.firstChild) || this.#after(node))) {
      verdict = this.#judge(node);
      if (verdict === NodeFilter.FILTER_ACCEPT) return (this.currentNode = node);
    }
    return null;
  }

  #after(node) {
    while (node && node !== this.root && !node.nextSibling) node = node.parentNode;
    return node === this.root ? null : node?.nextSibling;
  }

  #judge(node) {
    if (!(this.whatToShow & (1 << (node.nodeType - 1)))) return NodeFilter.FILTER_SKIP;
    return Number(this.filter?.acceptNode?.(node) ?? this.filter?.(node) ?? NodeFilter.FILTER_ACCEPT);
  }
}
