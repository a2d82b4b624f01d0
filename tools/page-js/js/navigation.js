// `location` and `history`. The page never leaves: where it asks to go is reported.

import { fire } from "./events.js";
import { extend, host, ignore } from "./host.js";
import { later } from "./tasks.js";
import { URL, URL_PARTS } from "./url.js";

let current = new URL(host.url);

function navigate(address) {
  const next = new URL(address, document.baseURI);
  const staysOnPage = next.href.includes("#") && next.href.split("#")[0] === current.href.split("#")[0];
  if (!staysOnPage) return host.reportNavigation(next.href);
  const init = { oldURL: current.href, newURL: next.href };
  current = next;
  if (init.oldURL !== init.newURL) later(() => fire(globalThis, "hashchange", init));
}

export const location = { assign: navigate, replace: navigate, reload: ignore, toString: () => current.href };

for (const part of URL_PARTS) {
  Object.defineProperty(location, part, {
    enumerable: true,
    get: () => current[part],
    set: (value) => navigate(part === "href" ? value : Object.assign(new URL(current), { [part]: value })),
  });
}

export class History {
  state = null;
  length = 1;
  scrollRestoration = "auto";

  pushState(state, title, address) {
    History.prototype.replaceState.call(this, state, title, address);
    this.length += 1;
  }
  replaceState(state, _title, address) {
    this.state = state;
    if (address) current = URL.parse(address, document.baseURI) ?? current;
  }
}
extend(History.prototype, { back: ignore, forward: ignore, go: ignore });

/** For the window and the document, where assigning to `location` navigates. */
export const locationProperty = {
  get location() {
    return location;
  },
  set location(address) {
    navigate(address);
  },
};
