// What this browser remembers. It is written at once, so closing the tab loses nothing.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Null forgets. The result is false if the browser has no room, or allows no storage. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function keysStarting(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

export const randomName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
