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

/** Move a draft out of the way of a game that takes its id. It stays in the gallery, as one with no file. */
export function setAside(id) {
  const record = recall(PREFIX + id);
  if (record && remember(PREFIX + randomName(), { ...record, page: null, folder: null })) remember(PREFIX + id, null);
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
  /** False if the browser had no room for the latest edit. */
  isKept = true;
  /** Whether it was saved or discarded elsewhere, and has not been edited here since. */
  isReleased = false;
  /** Only the tab where the user last acted writes, so two tabs never undo each other's work. */
  #isLeading = false;
  #record = null;

  /** `home` says where the gallery should link to: {page, folder}. */
  constructor(id, original, home = {}) {
    super();
    Object.assign(this, { id, original, home, source: original });
    this.#adopt();
    for (const kind of ["focus", "pageshow"]) addEventListener(kind, () => this.#adopt());
    addEventListener("storage", ({ key }) => this.#adopt(key === PREFIX + id));
    addEventListener("beforeunload", (event) => !this.isKept && this.isEdited && event.preventDefault());
  }

  get isEdited() {
    const { source, original, changes } = this;
    const isReplaced = (name) => source.strips[name] !== original.strips[name];
    return source.text !== original?.text || Object.keys(changes).length > 0 || Object.keys(original.strips).some(isReplaced);
  }

  /** Something that the user did in this tab. */
  edit(parts, changes = this.changes) {
    const before = { ...this };
    this.#isLeading = true;
    this.isReleased = false;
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
    // A draft also comes or goes with no edit, when its file changes.
    if (!this.isReleased && (this.#isLeading || this.isEdited !== Boolean(this.#record))) {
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
    this.isReleased = this.isKept = true;
    remember(PREFIX + this.id, null);
  }

  /** Make sure that the source has these files of strips, if they are to be had. */
  async lookFor(strips) {}

  /** Catch up with anything that has changed outside the browser. */
  async refresh() {}

  /**
   * Take up what another tab has done. If the draft is gone, the edits here are given up only when it is
   * `known` that another tab saved or discarded it. Otherwise, as after storage was cleared, they are kept again.
   */
  #adopt(known = false) {
    const record = recall(PREFIX + this.id);
    if (same(record, this.#record)) return;
    this.#record = record;
    this.#isLeading = false;
    this.isKept = true;
    if (!record) return known ? this.#release() : this.keep();
    const { title, source, changes, version } = record;
    Object.assign(this, { title, source, changes, version, isReleased: false });
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event("state"));
  }

  async #release() {
    this.isReleased = true;
    await this.refresh().catch(() => {});
    if (this.isReleased && this.original && !this.trouble) this.discard();
    else this.keep();
  }
}

/** A draft of one of the owner's files. It follows the strips on the disk, and the text too until that is edited. */
export class FileDraft extends Draft {
  #strips = Object.keys(this.source?.strips ?? {});
  #stamp = null;
  /** The text that the file had when it was last there. */
  #lastText = null;
  #disk = Promise.resolve();

  constructor(key, folder) {
    super(FileDraft.idOf(key, folder), null, { page: `/files/${encodeURIComponent(key).replaceAll("%2F", "/")}`, folder });
    Object.assign(this, { key, folder });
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
    await this.#inTurn(() => this.#read(strips)).catch(() => {}); // The game is still read, and `trouble` is shown.
  }

  refresh() {
    return this.#inTurn(() => this.#read(this.#strips));
  }

  /** The result has a `question` if the file has changed elsewhere. Then only `replace` saves it. */
  save(replace) {
    return this.#inTurn(async () => {
      const { folder, key, source, version } = this;
      const result = await ask("save", { folder, key, source, version, replace });
      if (!result.question) {
        Object.assign(this, { original: source, version: result.version, trouble: null });
        this.#lastText = source.text;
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

  /** Why the file could not be looked at is left in `trouble`. */
  async #read(strips) {
    const isAsBefore = !this.trouble && same(strips, this.#strips);
    const details = { folder: this.folder, key: this.key, strips, known: isAsBefore ? this.#stamp : null };
    const found = await ask("read", details).catch((error) => {
      this.trouble = error.message;
      this.dispatchEvent(new Event("state"));
      throw error;
    });
    const before = this.source;
    if (found && !found.source) return;
    [this.#strips, this.#stamp, this.trouble] = [strips, found?.stamp ?? null, null];
    const isUntouched = !before || [this.#lastText, found?.source.text].includes(before.text);
    Object.assign(this, { original: found?.source ?? null, versionOnDisk: found?.version });
    if (!found) return before && this.keep();
    this.#lastText = found.source.text;
    if (isUntouched) this.version = found.version;
    this.source ??= found.source;
    this.update({ ...(isUntouched && found.source), strips: { ...this.source.strips, ...found.source.strips } });
    if (this.source !== before) this.dispatchEvent(new Event("change"));
  }
}
