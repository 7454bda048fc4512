// The verdict on a game, its working, and the chart of its chances.

import { h, labelled, offer, toggle } from "../elements.js";
import { ask, Refusal } from "../server.js";
import { Reply, Sheet, unbroken } from "../sheet.js";
import { Task } from "../task.js";

export const CHARTS = { exactly: "Exactly", at_least: "At least", at_most: "At most" };

/** One question gives both the `verdict` and the working under it, which is this panel's `element`. */
export class OneRound {
  #counting = new Task();
  #sentence = h("p", { role: "status" });
  #working = new Sheet();
  #chart = new Reply();

  constructor(game) {
    this.game = game;
    this.#counting.element.classList.add("counting");
    this.verdict = h("div", { class: "verdict" }, this.#counting.element, this.#sentence);
    this.kinds = toggle("Chart", CHARTS, game.place.get("chances", "exactly"), (kind) => {
      game.place.set("chances", kind);
      this.#draw();
    });
    this.element = h("div", { class: "panel counted" }, this.#working.element, this.kinds, this.#chart.element);
    game.on("valid", () => this.#counting.start((signal) => this.#count(signal)));
    game.on("outline", () => game.outline.mistake && this.#counting.stop("outdated"));
  }

  reveal(isInSight) {
    this.#chart.reveal(isInSight);
  }

  async #count(signal) {
    const asked = { source: this.game.valid.source, wager: this.game.wager };
    try {
      const { warnings, blocks, is_sampled } = await ask("working", asked, signal);
      this.asked = !is_sampled && asked;
      this.kinds.hidden = !this.asked;
      this.#draw();
      this.#sentence.textContent = unbroken(blocks[0]?.text ?? "");
      await this.#working.show({ warnings, blocks: blocks.slice(1) });
    } catch (error) {
      if (error instanceof Refusal && error.notice.place) this.game.blame(asked.source, error.notice);
      throw error;
    }
  }

  #draw() {
    if (this.asked) this.#chart.ask("chances", { ...this.asked, chart: this.game.place.get("chances", "exactly") });
    else this.#chart.blank();
  }
}

/** The list of strategies. It shows only where the game names some. */
export function strategyChoice(game) {
  const select = h("select", { onchange: () => game.follow(select.value || null) });
  const element = Object.assign(labelled("Strategy", select), { hidden: true });
  game.on("valid", () => {
    offer(select, [["", "Best play"], ...game.valid.strategies.map((name) => [name, name])], game.strategy ?? "");
    element.hidden = !game.valid.strategies.length;
  });
  return element;
}

/** The list of wagers. It shows only where there is more than one. */
export function wagerChoice(game) {
  const select = h("select", { onchange: () => game.choose(select.value || null) });
  const element = Object.assign(labelled("Wager", select), { hidden: true });
  game.on("valid", () => {
    offer(select, [["", "All wagers"], ...game.valid.wagers], game.wager ?? "");
    element.hidden = game.valid.wagers.length < 2;
  });
  return element;
}

export function stateChoice(game) {
  const select = h("select", { onchange: () => game.refresh(Boolean(select.value)) });
  const element = Object.assign(labelled("Each round starts", select), { hidden: true });
  game.on("valid", () => {
    offer(select, [["", "As the last one left it"], ["fresh", "Afresh"]], game.isFresh ? "fresh" : "");
    element.hidden = !game.valid.has_state;
  });
  return element;
}
