// The part of a page where a game is worked on: its inputs, its verdict, and the answers about it.

import { button, fill, h, row } from "../elements.js";
import { chooseFiles } from "../files.js";
import { loadPlotly } from "../sheet.js";
import { Task } from "../task.js";
import { wagerChoice } from "./one-round.js";

export function bench(game, oneRound, inputs, outputs) {
  const banner = h("div", { class: "banner" }, game.reading.element, missingStrips(game), oneRound.verdict);
  const outdated = h("p", { class: "outdated" }, "These answers are for the game as it was before.");
  // The banner stays in view, so whatever is scrolled to must stop below it.
  const makeRoom = () => document.documentElement.style.setProperty("--banner", `${banner.offsetHeight}px`);
  new ResizeObserver(makeRoom).observe(banner);
  game.on("valid", () => (outdated.hidden = false));
  outdated.hidden = true;
  loadPlotly().catch(() => {}); // It is needed soon. If it cannot be had, the chart will say so.
  return h(
    "div",
    { class: "bench" },
    banner,
    h("section", { class: "inputs" }, wagerChoice(game), inputs),
    h("section", { class: "outputs" }, outdated, h("div", {}, outputs)),
  );
}

/** A button for each file of strips that the game names, but does not have. */
function missingStrips(game) {
  const [buttons, adding] = [row(), new Task()];
  const add = (name) =>
    chooseFiles({}, (read) =>
      adding.start(async () => {
        const [{ content }] = await read();
        game.draft.edit({ strips: { ...game.draft.source.strips, [name]: content } });
      }),
    );
  game.on("outline", () => {
    const missing = (game.outline.strips ?? []).filter((name) => !Object.hasOwn(game.draft.source.strips, name));
    fill(buttons, missing.map((name) => button(`Add ${name}…`, () => add(name))));
  });
  return [buttons, adding.element];
}
