// The functions of src/host.rs. Every rule about what a page may reach is enforced on that side.

export const host = globalThis.host;
delete globalThis.host;

/** Calls a page's function. What it throws is reported, and does not reach the caller. */
export function guarded(callback, thisValue, ...values) {
  try {
    callback.apply(thisValue, values);
  } catch (error) {
    host.reportError(error);
  }
}

/** Copies properties with their getters and setters, and not enumerable, as a class has them. */
export function extend(target, members) {
  for (const key of Reflect.ownKeys(members)) {
    const member = Object.getOwnPropertyDescriptor(members, key);
    Object.defineProperty(target, key, { ...member, enumerable: false });
  }
}

export function ignore() {}
