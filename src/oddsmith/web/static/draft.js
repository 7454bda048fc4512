// A game that is being worked on. This is the one true copy of its text, and it is kept in the browser.

import { Place } from "./place.js";
import { ask } from "./server.js";
import { keysStarting, randomName, recall, remember } from "./storage.js";

const PREFIX = "draft ";
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Every draft in this browser, the latest first. */
export function allDrafts() {
  const records = keysStarting(PREFIX).map((key) => ({ ...recall(key), id: key.slice(PREFIX.length) }));
  return records.filter((record) => record.source).sort((one, other) => other.at - one.at);
}

export function forgetDraft(id) {
  remember(PREFIX + id, null);
  new Place(id).forget();
}

/** Keep a game that has no file here, and give its id. Null means that the browser has no room for it. */
export function newDraft(source, changes = {}) {
  const twin = allDrafts().find((draft) => !draft.page && same([draft.source, draft.changes], [source, changes]));
  const id = twin?.id ?? randomName();
  return remember(PREFIX + id, { title: twin?.title, source, changes, at: Date.now() }) ? id : null;
}

/**
 * Its `source` is the text and the strips. Its `changes` are numbers that were typed into controls and are not
 * in the text yet. Its `original` is the source as it is saved or bundled, if it is.
 *
 * It fires "change" when the source changes, and "state" when anything may have changed about its saving.
 */
export class Draft extends EventTarget {
  changes = {};
  /** Of the file, when this text was last the same as it. */
  version = null;
  isKept = true;
  /** Only the tab where the user last acted writes, so two tabs never undo each other's work. */
  #isLeading = false;
  #record = null;

  /** `home` says where the gallery should link to: {page, folder}. */
  constructor(id, original, home = {}) {
    super();
    Object.assign(this, { id, original, home, source: original });
    this.#adopt();
    for (const kind of ["storage", "focus", "pageshow"]) addEventListener(kind, () => this.#adopt());
    addEventListener("beforeunload", (event) => !this.isKept && this.isEdited && event.preventDefault());
  }

  get isEdited() {
    return this.source.text !== this.original?.text || Object.keys(this.changes).length > 0;
  }

  /** Something that the user did in this tab. */
  edit(parts, changes = this.changes) {
    const before = { ...this };
    this.#isLeading = true;
    this.update(parts, changes);
    if (this.source !== before.source || changes !== before.changes) this.dispatchEvent(new Event("change"));
  }

  /** Something that follows from what the user did. */
  update(parts, changes = this.changes) {
    if (Object.entries(parts).some(([name, value]) => !same(value, this.source[name]))) {
      this.source = { ...this.source, ...parts };
    }
    this.changes = changes;
    this.keep();
  }

  keep() {
    if (this.#isLeading) {
      const { title, source, changes, version } = this;
      const record = this.isEdited ? { ...this.home, title, source, changes, version, at: Date.now() } : null;
      this.isKept = remember(PREFIX + this.id, record);
      if (this.isKept) this.#record = record;
    }
    this.dispatchEvent(new Event("state"));
  }

  discard() {
    this.edit(this.original, {});
  }

  /** The work is safe somewhere else. */
  forget() {
    this.#isLeading = false;
    this.isKept = true;
    remember(PREFIX + this.id, null);
  }

  /** Make sure that the source has these files of strips, if they are to be had. */
  async lookFor(strips) {}

  /** Catch up with anything that has changed outside the browser. */
  async refresh() {}

  /** Take up what another tab has done. If that has saved or discarded the draft, the text here stays. */
  #adopt() {
    const record = recall(PREFIX + this.id);
    if (same(record, this.#record)) return;
    this.#record = record;
    this.#isLeading = false;
    this.isKept = Boolean(record);
    if (record) {
      const { title, source, changes, version } = record;
      Object.assign(this, { title, source, changes, version });
      this.dispatchEvent(new Event("change"));
    }
    this.dispatchEvent(new Event("state"));
  }
}

/** A draft of one of the owner's files. It follows the strips on the disk, and the text too until that is edited. */
export class FileDraft extends Draft {
  #strips = Object.keys(this.source?.strips ?? {});
  #stamp = null;
  #disk = Promise.resolve();

  constructor(key, folder) {
    super(FileDraft.idOf(key, folder), null, { page: `/files/${encodeURIComponent(key).replaceAll("%2F", "/")}`, folder });
    this.key = key;
  }

  static idOf(key, folder) {
    return `${folder}/${key}`;
  }

  get isEdited() {
    const isUnsaved = (name) => name in this.source.strips && !(name in this.original.strips);
    return super.isEdited || this.#strips.some(isUnsaved);
  }

  async lookFor(strips) {
    if (same(strips, this.#strips)) return;
    await this.#inTurn(() => this.#read(strips));
  }

  refresh() {
    return this.#inTurn(() => this.#read(this.#strips));
  }

  /** The result has a `question` if the file has changed elsewhere. Then only `replace` saves it. */
  save(replace) {
    return this.#inTurn(async () => {
      const { key, source, version } = this;
      const result = await ask("save", { key, source, version, replace });
      if (!result.question) {
        Object.assign(this, { original: source, version: result.version });
        this.#stamp = null;
        this.edit({});
      }
      return result;
    });
  }

  discard() {
    this.version = this.versionOnDisk;
    super.discard();
  }

  /** Reading and saving take turns, or a late answer could bring back the text from before a save. */
  #inTurn(work) {
    const result = this.#disk.then(work);
    this.#disk = result.catch(() => {});
    return result;
  }

  async #read(strips) {
    const found = await ask("read", { key: this.key, strips, known: this.#stamp });
    const [before, stamp] = [this.source, this.#stamp];
    this.#strips = strips;
    this.#stamp = found?.stamp ?? null;
    if (this.#stamp === stamp && (found || !this.original)) return;
    const isUntouched = !before || [this.original?.text, found?.source.text].includes(before.text);
    Object.assign(this, { original: found?.source ?? null, versionOnDisk: found?.version });
    if (!found) return this.keep();
    if (isUntouched) this.version = found.version;
    this.source ??= found.source;
    this.update({ ...(isUntouched && found.source), strips: { ...this.source.strips, ...found.source.strips } });
    if (this.source !== before) this.dispatchEvent(new Event("change"));
  }
}
