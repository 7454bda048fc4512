// The game file. It is the browser's own text area, so typing, undoing and selecting never wait for anything.
// Its letters are invisible. Those that show are a coloured copy behind it, where a mistake can be marked.

import { aside, h } from "../elements.js";

const TOKEN = /(?<text>"(?:\\.|[^"\\])*"|'[^']*')|(?<comment>#.*)|(?<section>^\s*\[\[?[\w.-]+\]\]?)|(?<number>\b\d[\d_.]*)/g;
const LONGEST_COLOURED = 2000;
const INDENT = "    ";
const HELP = "Ctrl-S saves. Edits are kept in this browser until then. Tab indents, and Esc then Tab leaves the editor.";

function coloured(line) {
  const parts = [];
  let end = 0;
  for (const found of line.length > LONGEST_COLOURED ? [] : line.matchAll(TOKEN)) {
    const kind = Object.keys(found.groups).find((name) => found.groups[name]);
    parts.push(line.slice(end, found.index), h("span", { class: kind }, found[0]));
    end = found.index + found[0].length;
  }
  return h("div", {}, parts, line.slice(end));
}

/** Where two texts or lists differ: the start, and the end in each. */
function difference(old, fresh) {
  let [start, oldEnd, freshEnd] = [0, old.length, fresh.length];
  while (start < oldEnd && start < freshEnd && old[start] === fresh[start]) start++;
  while (oldEnd > start && freshEnd > start && old[oldEnd - 1] === fresh[freshEnd - 1]) [oldEnd--, freshEnd--];
  return [start, oldEnd, freshEnd];
}

export class Editor {
  #lines = [];
  #marked = null;
  /** Tab indents only after a click or a key in here, so that tabbing through the page changes nothing. */
  #takesTab = false;
  #copy = h("div", { class: "copy", "aria-hidden": "true" });

  constructor(game) {
    this.game = game;
    this.field = h("textarea", {
      "aria-label": "Game file",
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      autocorrect: "off",
      oninput: () => game.type(this.field.value),
      onkeydown: (event) => this.#press(event),
      onclick: () => (this.#takesTab = true),
      onblur: () => (this.#takesTab = document.activeElement === this.field && this.#takesTab),
    });
    const text = h("div", { class: "editor" }, h("div", {}, this.#copy, this.field));
    this.element = h("div", { class: "editing" }, text, aside(HELP));
    game.draft.addEventListener("state", () => this.#follow());
    game.on("mistake", () => this.#mark());
    this.#follow();
  }

  #press(event) {
    if (["Shift", "Control", "Alt", "Meta"].includes(event.key)) return;
    if (event.key !== "Tab") this.#takesTab = event.key !== "Escape";
    else if (this.#takesTab && !(event.ctrlKey || event.altKey || event.metaKey)) {
      event.preventDefault();
      this.#indent(event.shiftKey);
    }
  }

  /** Move the lines of the selection in or out by one step. Undo takes it back, as it does typing. */
  #indent(isOutwards) {
    const { value, selectionStart, selectionEnd } = this.field;
    const isCaret = selectionStart === selectionEnd;
    const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
    const end = `${value}\n`.indexOf("\n", isCaret ? selectionEnd : selectionEnd - 1);
    const lines = value.slice(start, end);
    const moved = isOutwards ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^/gm, INDENT);
    if (moved === lines) return;
    const caret = Math.max(start, selectionStart + moved.length - lines.length);
    this.field.setSelectionRange(start, end);
    document.execCommand("insertText", false, moved);
    this.field.setSelectionRange(...(isCaret ? [caret, caret] : [start, start + moved.length]));
  }

  /** Only what differs is replaced, so the caret stays where it is. */
  #follow() {
    const { text } = this.game.draft.source;
    if (this.field.value !== text) {
      const [start, oldEnd, freshEnd] = difference(this.field.value, text);
      this.field.setRangeText(text.slice(start, freshEnd), start, oldEnd, "preserve");
    }
    const lines = text.split("\n");
    const [start, oldEnd, freshEnd] = difference(this.#lines, lines);
    const stretch = new Range();
    const fresh = new DocumentFragment();
    for (const line of lines.slice(start, freshEnd)) fresh.append(coloured(line));
    stretch.setStart(this.#copy, start);
    stretch.setEnd(this.#copy, oldEnd);
    stretch.deleteContents();
    stretch.insertNode(fresh);
    this.#lines = lines;
  }

  /** The line of the mistake, if that is in this file. */
  get wrongLine() {
    return this.#marked && this.game.mistake.place.line;
  }

  goToTheMistake() {
    const offset = this.#lines.slice(0, this.wrongLine).join("\n").length;
    this.field.setSelectionRange(offset, offset);
    this.field.focus({ preventScroll: true });
    this.#takesTab = true;
    this.#marked.scrollIntoView({ block: "nearest" });
  }

  #mark() {
    this.#marked?.replaceWith(coloured(this.#marked.textContent));
    this.#marked = null;
    const place = this.game.mistake?.place;
    const line = place?.source === this.game.draft.source.name && this.#copy.children[place.line - 1];
    if (!line) return;
    const letters = Array.from(line.textContent); // The server counts whole characters.
    const part = (start, end) => letters.slice(start, end).join("");
    const words = h("span", { class: "wrong-words" }, part(place.start, place.end));
    this.#marked = h("div", { class: "wrong-line" }, part(0, place.start), words, part(Math.max(place.start, place.end)));
    line.replaceWith(this.#marked);
  }
}
