// Work that a page is waiting for, with a way to stop it, and the reason if it was refused.

import { button, fill, h } from "./elements.js";
import { Refusal } from "./server.js";

// Outdated work has this long to finish, so that answers keep coming while a slider is dragged.
const GRACE = 700;

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** Advice that only the person who started the workbench can follow. The style sheet hides it from others. */
export const forTheOwner = (words) => words && h("span", { class: "for-the-owner" }, words);

/** An error or a warning, with the words that it is about marked. */
export function noticeOf({ message, hint, place, owners_hint }, kind) {
  const where = place?.line ? `${place.source}, line ${place.line}: ` : "";
  const letters = Array.from(place?.text ?? "");
  const part = (start, end) => letters.slice(Math.max(start, 0), end).join("");
  const excerpt = place?.text.trim() && [
    part(place.start - 60, place.start).trimStart(),
    h("mark", {}, part(place.start, Math.min(place.end, place.start + 200))),
    part(place.end, place.end + 60),
  ];
  const cause = where ? message : message.replace(/^\p{Ll}(?=\p{Ll}* )/u, (first) => first.toUpperCase());
  return h("div", { class: `notice ${kind}` }, h("b", {}, where, cause), excerpt && h("code", {}, excerpt), hint, forTheOwner(owners_hint));
}

/**
 * Does one piece of work at a time, and skips to the latest. Its element's `data-state` is busy, done,
 * refused or cancelled, and by that the style sheet dims or hides whatever the work outdates.
 */
export class Task {
  #latest;
  #turn = 0;
  #running = null;
  #waiting = [];

  constructor() {
    this.problem = h("div", { class: "when-refused", role: "alert" });
    this.cancelling = button("Cancel", () => this.stop("cancelled"));
    this.element = h(
      "div",
      { class: "task", "data-state": "done" },
      h("div", { class: "when-busy" }, "Working…", this.cancelling),
      h("div", { class: "when-cancelled" }, "Cancelled.", button("Try again", () => this.start(this.#latest))),
      this.problem,
    );
  }

  get state() {
    return this.element.dataset.state;
  }

  /** `work` is an async function of an AbortSignal. It waits `delay` milliseconds for more typing. */
  async start(work, delay = 0) {
    const turn = ++this.#turn;
    this.#latest = work;
    this.#enter("busy");
    if (delay) await pause(delay);
    const outdated = this.#running;
    if (outdated) await Promise.race([outdated.ended, pause(GRACE)]);
    if (outdated?.turn < turn) outdated.controller.abort();
    if (turn !== this.#turn) return;
    const controller = new AbortController();
    this.#running = { turn, controller, ended: this.#do(work, turn, controller.signal) };
  }

  stop(state = "done") {
    this.#turn++;
    this.#running?.controller.abort();
    this.#enter(state);
  }

  /** Wait for a step that cannot be called back, such as a write to the disk. Cancel is not offered meanwhile. */
  async seeThrough(step) {
    this.cancelling.hidden = true;
    return step.finally(() => (this.cancelling.hidden = false));
  }

  /** Resolves when it is no longer busy. */
  settled() {
    return this.state === "busy" ? new Promise((resolve) => this.#waiting.push(resolve)) : Promise.resolve();
  }

  async #do(work, turn, signal) {
    try {
      await work(signal);
      if (turn === this.#turn) this.#enter("done");
    } catch (error) {
      if (signal.aborted) return;
      if (turn === this.#turn) this.#refuse(error, turn);
      if (!(error instanceof Refusal)) reportError(error);
    }
  }

  #refuse(error, turn) {
    const again = () => turn === this.#turn && this.start(this.#latest);
    const notice = error.notice ?? { message: "something went wrong in this page", hint: String(error) };
    fill(this.problem, noticeOf(notice, "problem"), error.mayPass && button("Try again", again));
    this.#enter("refused");
  }

  #enter(state) {
    this.element.dataset.state = state;
    if (state !== "refused") this.problem.replaceChildren();
    if (state !== "busy") for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
