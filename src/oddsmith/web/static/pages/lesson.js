// A lesson: the question, a guess, and only then the game to play and the working.

import { bench } from "../bench/bench.js";
import { Controls } from "../bench/controls.js";
import { Game } from "../bench/game.js";
import { Hand } from "../bench/hand.js";
import { OneRound } from "../bench/one-round.js";
import { Play } from "../bench/play.js";
import { Draft, forgetDraft } from "../draft.js";
import { button, card, fill, h, row, Tabs } from "../elements.js";
import { Place } from "../place.js";
import { ask } from "../server.js";
import { prose, Reply } from "../sheet.js";
import { Task } from "../task.js";
import { addressOfNew } from "./game.js";

// The padding and border of a chart's card.
const FRAME = 22;

export async function lessonsPage() {
  const lessons = await ask("lessons");
  document.title = "Lessons";
  return [
    h("h1", {}, "Puzzles of chance"),
    h("p", {}, "Make a guess, play the game, and then see why. Each takes about ten minutes."),
    h("div", { class: "cards" }, lessons.map((each, n) => card(`/lessons/${each.key}`, `${n + 1}. ${each.title}`, each.description))),
  ];
}

export async function lessonPage({ has_class }, lesson) {
  const [puzzle, lessons] = await Promise.all([ask("puzzle", { lesson }), ask("lessons")]);
  const page = `/lessons/${lesson}`;
  const place = new Place(page);
  const [rest, telling] = [h("div"), new Task()];
  const next = lessons[lessons.findIndex(({ key }) => key === lesson) + 1];

  function goOn(choice, is_new) {
    if (has_class) telling.start(() => ask("guess", { lesson, choice, is_new }));
    fill(rest, telling.element, afterTheGuess(lesson, puzzle, new Game(new Draft(page, puzzle.source, { page }), place), next));
  }

  function startAgain() {
    forgetDraft(page);
    scrollTo(0, 0);
    location.reload();
  }

  document.title = puzzle.title;
  const guess = guessing(puzzle, place, goOn, startAgain);
  return h("div", { class: "lesson" }, h("h1", {}, puzzle.title), prose(puzzle.story), guess, rest);
}

function guessing({ question, choices, right, answer }, place, then, startAgain) {
  const buttons = choices.map((words, choice) => button(words, () => choose(choice)));
  const outcome = h("p", { class: "outcome", role: "status" });
  const element = h("section", { class: "guess framed" }, h("h2", {}, "Your guess"), prose(question), row(buttons), outcome);

  function choose(choice) {
    if (outcome.textContent) return;
    const isNew = place.get("guess") === undefined;
    place.set("guess", choice);
    outcome.textContent = choice === right ? "Yes!" : "Not quite.";
    for (const each of buttons) each.setAttribute("aria-disabled", true);
    buttons[choice].classList.add("chosen");
    buttons[right].classList.add("right");
    element.append(prose(answer), button("Start the lesson again", startAgain));
    then(choice, isNew);
  }

  if (place.get("guess") in choices) choose(place.get("guess"));
  return element;
}

function afterTheGuess(lesson, puzzle, game, next) {
  const { place, draft } = game;
  const [oneRound, explanation, opening] = [new OneRound(game), new Reply(FRAME), new Task()];
  const byHand = Object.keys(puzzle.words).length > 0 && { "Play a hand": new Hand(game, puzzle.words) };
  const hasNumbers = !byHand && !Object.keys(puzzle.systems).length;
  const outputs = new Tabs(place, "outputs", { ...byHand, Play: new Play(game, puzzle), "One round": oneRound });
  const open = () =>
    opening.start(async (signal) => {
      await game.caughtUp(signal);
      location.assign(addressOfNew(draft.source, { wager: game.wager }, draft.changes));
    });

  if (!("wager" in place.values)) place.set("wager", puzzle.wager);
  explanation.element.classList.add("explanation");
  explanation.ask("explanation", { lesson });
  return [
    h("h2", {}, "Try it"),
    prose(puzzle.invitation),
    bench(game, oneRound, hasNumbers && new Controls(game, puzzle.fair_by).element, outputs.element),
    explanation.element,
    h(
      "div",
      { class: "onwards row" },
      next && h("a", { href: `/lessons/${next.key}` }, `Next: ${next.title}`),
      button("Open this game in the workbench", open),
    ),
    opening.element,
  ];
}
