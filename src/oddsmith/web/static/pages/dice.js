// A box for dice notation.

import { TYPING } from "../bench/game.js";
import { CHARTS } from "../bench/one-round.js";
import { aside, Box, button, described, h, labelled, row, toggle } from "../elements.js";
import { copyLink } from "../files.js";
import { Place } from "../place.js";
import { Reply } from "../sheet.js";

const NOTATION =
  "`4d6kh3` keeps the highest three, and `4d6d1` drops the lowest. `3d6!` explodes. `2d6ro<=2` rerolls once. " +
  "`6d6>=5` counts successes, and `1d20+5>=15` tests a total. Each answer says how its notation was read.";

export async function dicePage() {
  const [place, reply] = [new Place("/dice"), new Reply()];
  // Dice that came by a link replace those that were typed here only once they are edited.
  const typed = () => new URLSearchParams(location.hash.slice(1)).get("dice") ?? place.get("typed", "3d6, 4d6kh3");

  function show(delay) {
    if (/[^\s,]/.test(typed())) reply.ask("dice", { typed: typed(), chart: place.get("chart", "exactly") }, delay);
    else reply.blank();
  }

  function choose(name, value, delay) {
    if (name === "typed" && location.hash) history.replaceState(history.state, "", location.pathname);
    place.set(name, value);
    show(delay);
  }

  const box = new Box((text) => choose("typed", text, TYPING));
  const kinds = toggle("Chart", CHARTS, place.get("chart", "exactly"), (kind) => choose("chart", kind));
  document.title = "Dice";
  box.show(typed());
  show();
  return h(
    "div",
    { class: "narrow" },
    h("h1", {}, "Dice"),
    labelled("Dice, with commas between those to compare", box.element),
    aside(described(NOTATION)),
    h("section", { class: "panel framed" }, row(kinds, button("Copy link", () => copyLink({ dice: typed() }))), reply.element),
  );
}
