// A draft as the server understands it. The server is asked again whenever the draft changes.

import { ask, Refusal } from "../server.js";
import { Task } from "../task.js";

// How long typing must pause before it is read.
export const TYPING = 250;

/**
 * It fires "outline" after each reading, "valid" if that found a game with no mistake, and "mistake" when
 * there is a new one to mark. The server never decides the text. All it does is write in a control's number,
 * and that is taken only if nothing was typed meanwhile.
 */
export class Game extends EventTarget {
  /** The latest reading. */
  outline = null;
  /** The source, name, wagers and so on, from the latest reading that had no mistake. */
  valid = null;
  controls = [];
  mistake = null;
  reading = new Task();
  #delay = 0;

  constructor(draft, place) {
    super();
    Object.assign(this, { draft, place });
    this.reading.element.classList.add("reading");
    const read = () => this.reading.start((signal) => this.#read(signal), this.#delay);
    draft.addEventListener("change", read);
    read();
  }

  on(kind, listener) {
    this.addEventListener(kind, listener);
  }

  /** The chosen wager, or null for all. */
  get wager() {
    const chosen = this.place.get("wager");
    return this.valid?.wagers.some(([name]) => name === chosen) ? chosen : null;
  }

  /** For the questions that take only one. */
  get oneWager() {
    return this.wager ?? this.valid?.play.wager ?? this.valid?.wagers[0]?.[0] ?? null;
  }

  choose(wager) {
    this.place.set("wager", wager);
    if (this.valid) this.dispatchEvent(new Event("valid"));
  }

  /** The user has typed in the editor. A change that is still waiting must not undo that later. */
  type(text) {
    const valueOf = (name) => this.controls.find((control) => control.name === name)?.value;
    const marked = Object.entries(this.draft.changes).map(([name, change]) => [name, { was: valueOf(name), ...change }]);
    this.#edit({ text }, Object.fromEntries(marked), TYPING);
  }

  /** The user has moved a control, or typed in its box. */
  set(name, typed, delay = 0) {
    this.#edit({}, { ...this.draft.changes, [name]: { typed } }, delay);
  }

  /** Resolves once every number that can be in the text is there. */
  async caughtUp() {
    if (Object.keys(this.draft.changes).length) await this.reading.settled();
  }

  /** The source, for work whose result must be about all that the page shows. */
  async whole() {
    await this.draft.refresh();
    await this.reading.settled();
    const [waiting] = Object.keys(this.draft.changes);
    if (waiting) throw new Refusal({ message: `the new ${waiting} is not in the game yet`, hint: "Mend that first." });
    return this.draft.source;
  }

  /** Mark a mistake that was found in `source`, unless that is no longer the text. */
  blame(source, mistake) {
    if (source.text !== this.draft.source.text) return;
    this.mistake = mistake;
    this.dispatchEvent(new Event("mistake"));
  }

  #edit(parts, changes, delay) {
    this.#delay = delay;
    this.draft.edit(parts, changes);
  }

  async #read(signal) {
    const { draft } = this;
    const { source, changes } = draft;
    const outline = await ask("outline", { source, changes }, signal);
    if (outline.strips) await draft.lookFor(outline.strips);
    signal.throwIfAborted();
    if (draft.source !== source) return; // Another reading is on its way.

    const isWritten = ([name, change]) => changes[name] === change && !Object.hasOwn(outline.unwritten, name);
    draft.title = outline.game?.name ?? draft.title;
    draft.update({ text: outline.text }, Object.fromEntries(Object.entries(draft.changes).filter((x) => !isWritten(x))));
    Object.assign(this, { outline, controls: outline.controls ?? this.controls });
    if (outline.game) this.valid = { ...outline.game, source: draft.source };
    this.dispatchEvent(new Event("outline"));
    this.blame(draft.source, outline.mistake ?? null);
    if (outline.mistake) throw new Refusal(outline.mistake);
    this.dispatchEvent(new Event("valid"));
  }
}
