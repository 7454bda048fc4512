// The teacher's page: how to join, the class's guesses as they come in, and everyone's throws pooled.

import { agreed, aside, button, counted, fill, h, labelled, offer, row } from "../elements.js";
import { Place } from "../place.js";
import { ask } from "../server.js";
import { prose, Reply } from "../sheet.js";
import { noticeOf, Task } from "../task.js";

const MILLISECONDS_BETWEEN_LOOKS = 1000;

export async function classPage() {
  const [{ link, picture }, lessons] = await Promise.all([ask("invitation"), ask("lessons")]);
  const place = new Place("/class");
  const [present, problem, shared] = [h("p", { class: "present", role: "status" }), h("div"), h("div")];
  const [guesses, throws, acting] = [new Guesses(place, lessons), new Throws(place), new Task()];
  let shown;

  async function look() {
    try {
      const board = await ask("board");
      problem.replaceChildren();
      if (JSON.stringify(board) === shown) return;
      shown = JSON.stringify(board);
      present.textContent = `${counted(board.pupils, "pupil")} here`;
      guesses.show(board.guesses);
      throws.show(board.pools);
      fill(shared, board.shared.map(sharedRow));
    } catch (error) {
      if (!error.notice) throw error;
      fill(problem, noticeOf(error.notice, "problem"));
    } finally {
      setTimeout(look, MILLISECONDS_BETWEEN_LOOKS);
    }
  }

  const sharedRow = ({ key, title }) =>
    row(h("b", {}, title), button("Stop sharing", () => acting.start(() => ask("unshare", { key }))));
  const startAfresh = async () =>
    (await agreed(h("p", {}, "The class's guesses and throws will be cleared from this page."), "Clear them")) &&
    acting.start(() => ask("start_afresh"));

  document.title = "Class";
  look();
  return [
    h("h1", {}, "Your class"),
    problem,
    h(
      "div",
      { class: "class" },
      h(
        "section",
        { class: "panel framed joining" },
        h("h2", {}, "Join"),
        h("img", { src: picture, alt: "The QR code of the link" }),
        h("code", { class: "join-link" }, link),
        present,
        aside("To hand out a game, open it under Games and press Share with the class."),
        shared,
        row(button("Clear guesses and throws", startAfresh)),
        acting.element,
      ),
      guesses.element,
      throws.element,
    ),
  ];
}

/** It shows the lesson with most guesses, until the teacher chooses one. The right answer stays hidden until it is asked for. */
class Guesses {
  #counts = {};
  #puzzle = null;
  #task = new Task();
  #body = h("div", { class: "panel" });

  constructor(place, lessons) {
    const choose = () => {
      place.set("lesson", this.select.value);
      this.show();
    };
    this.place = place;
    this.select = offer(h("select", { onchange: choose }), lessons.map(({ key, title }) => [key, title]), lessons[0].key);
    this.showing = button("Show the answer", () => {
      this.isAnswerShown = true;
      this.show();
    });
    const parts = [h("h2", {}, "Guesses"), labelled("Lesson", this.select), this.#task.element, this.#body, row(this.showing)];
    this.element = h("section", { class: "panel framed guesses" }, parts);
    this.show();
  }

  #turnTo(lesson) {
    this.lesson = this.select.value = lesson;
    this.#puzzle = null;
    this.isAnswerShown = false;
    this.#task.start(async (signal) => {
      const puzzle = await ask("puzzle", { lesson }, signal);
      if (lesson === this.lesson) this.#puzzle = puzzle;
      this.show();
    });
  }

  show(counts = this.#counts) {
    const total = (lesson) => Object.values(counts[lesson] ?? {}).reduce((sum, votes) => sum + votes, 0);
    const busiest = Object.keys(counts).reduce((one, other) => (total(other) > total(one) ? other : one), this.select.value);
    const lesson = this.place.get("lesson", busiest);
    if (lesson !== this.lesson) this.#turnTo(lesson);
    this.#counts = counts;
    this.showing.hidden = !this.#puzzle || this.isAnswerShown;
    if (!this.#puzzle) return this.#body.replaceChildren();
    const { question, choices, right, answer } = this.#puzzle;
    const votes = choices.map((_, choice) => counts[this.lesson]?.[choice] ?? 0);
    const bar = (words, choice) =>
      h(
        "div",
        { class: this.isAnswerShown && choice === right ? "vote right" : "vote" },
        h("span", {}, words),
        h("div", { class: "bar", style: `width: ${(100 * votes[choice]) / Math.max(...votes, 1)}%` }),
        h("b", {}, String(votes[choice])),
      );
    fill(this.#body, prose(question), h("div", { class: "votes" }, choices.map(bar)), this.isAnswerShown && prose(answer));
  }
}

/** It shows the game that the class has played most, until the teacher chooses another. */
class Throws {
  #pools = [];
  #asked = null;
  #reply = new Reply();
  #none = aside("No throws yet. They are pooled as pupils press Play in a game whose numbers they have not changed.");

  constructor(place) {
    this.place = place;
    this.select = h("select", {
      onchange: () => {
        place.set("pool", this.select.value);
        this.show();
      },
    });
    this.field = labelled("Game", this.select);
    const parts = [h("h2", {}, "Everyone's throws"), this.#none, this.field, this.#reply.element];
    this.element = h("section", { class: "panel framed throws" }, parts);
  }

  show(pools = this.#pools) {
    const busiest = [...pools].sort((one, other) => other.count - one.count)[0];
    const pool = pools.find(({ key }) => key === this.place.get("pool")) ?? busiest;
    this.#pools = pools;
    this.#none.hidden = Boolean(pool);
    this.field.hidden = pools.length < 2;
    offer(this.select, pools.map(({ key, title }) => [key, title]), pool?.key);
    if (JSON.stringify(pool) === this.#asked) return;
    this.#asked = JSON.stringify(pool);
    if (pool) this.#reply.ask("pooled", { key: pool.key });
    else this.#reply.blank();
  }
}
