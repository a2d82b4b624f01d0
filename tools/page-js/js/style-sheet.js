// The rules that scripts add to a <style>, kept as text so that what they hide stays hidden.

export class CSSStyleSheet {
  cssRules = [];

  insertRule(cssText, index = 0) {
    this.cssRules.splice(index, 0, { cssText });
    return index;
  }
  deleteRule(index) {
    this.cssRules.splice(index, 1);
  }
}

/** LinkeDOM calls this for a style element's `sheet`. The rules in its text are not listed. */
export const parse = () => new CSSStyleSheet();
