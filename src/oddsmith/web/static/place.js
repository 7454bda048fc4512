// The reader's place on a page: the tab, the wager, what was played and typed, and how far it is scrolled.

import { recall, remember } from "./storage.js";

export class Place {
  constructor(id) {
    this.key = `place ${id}`;
    this.values = recall(this.key) ?? {};
  }

  get(name, otherwise) {
    return this.values[name] ?? otherwise;
  }

  set(name, value) {
    this.values[name] = value;
    remember(this.key, { ...recall(this.key), [name]: value });
  }

  copyTo(id) {
    remember(new Place(id).key, this.values);
  }

  forget() {
    this.values = {};
    remember(this.key, null);
  }
}

const MILLISECONDS_TO_FILL = 15_000;

/**
 * After Reload or Back, return to where the reader was. The page's answers come later, so it is given its
 * old height meanwhile, and is held in place until the reader takes over.
 */
export function restoreScroll(main) {
  const { top, height } = history.state?.scroll ?? {};
  const hold = () => scrollTo(0, top);
  const holding = new ResizeObserver(hold);
  let isHeld = top > 0;
  let noting;

  function letGo() {
    isHeld = false;
    holding.disconnect();
  }

  function note() {
    if (!isHeld) history.replaceState({ scroll: { top: scrollY, height: document.body.scrollHeight } }, "");
  }

  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(noting); // Browsers allow only so many changes of the history in a second.
    noting = setTimeout(note, 100);
  });
  for (const kind of ["click", "beforeunload", "pagehide"]) addEventListener(kind, note, { capture: true });
  if (!isHeld) return;
  document.body.style.minHeight = `${height}px`;
  holding.observe(main);
  for (const kind of ["wheel", "touchstart", "pointerdown", "keydown"]) addEventListener(kind, letGo, { passive: true });
  setTimeout(() => {
    letGo();
    document.body.style.minHeight = "";
  }, MILLISECONDS_TO_FILL);
}
