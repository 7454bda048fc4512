// A table to play at. It keeps only a seed and two counts, and has the whole play run again from them.

import { button, counted, h, mainButton, row, status, toggle } from "../elements.js";
import { Reply } from "../sheet.js";
import { Systems, WAYS, WaysOfPlay } from "./ways-of-play.js";

const ROUNDS = [1, 10, 100, 1000];
const MOST_PLAYERS = 50;
const CHARTS = { paths: "Running total", average: "Average per round" };

export class Play {
  #reply = new Reply();
  #state = status();

  /** `players` sit at the table to begin with. A lesson may offer `systems`, in place of the boxes for how to play. */
  constructor(game, { players = 1, bankroll, systems = {} } = {}) {
    const { place } = game;
    const fresh = () => ({ seed: Math.floor(Math.random() * 1e6), rounds: 0, players });
    const change = (parts) => {
      place.set("table", (this.table = { ...this.table, ...parts }));
      this.#play();
    };
    const playing = (rounds) =>
      mainButton(`Play ${rounds.toLocaleString("en")}`, () => change({ rounds: this.table.rounds + rounds }), {
        "aria-label": `Play ${counted(rounds, "round")}`,
      });
    const kinds = toggle("Chart", CHARTS, place.get("course", "paths"), (kind) => {
      place.set("course", kind);
      this.#play();
    });
    Object.assign(this, { game, table: place.get("table", fresh()) });
    this.adding = button("Add a player", () => change({ players: this.table.players + 1 }));
    const buttons = row(ROUNDS.map(playing), this.adding, button("Reset", () => change(fresh())));
    const hasSystems = Object.keys(systems).length > 0;
    const replay = (delay) => this.#play(delay);
    this.ways = hasSystems ? new Systems(place, systems, bankroll, replay) : new WaysOfPlay(game, "ways at the table", WAYS, replay);
    const ways = hasSystems ? this.ways.element : h("details", { class: "ways" }, h("summary", {}, "How to play"), this.ways.element);
    this.element = h("div", { class: "panel" }, buttons, ways, row(kinds, this.#state), this.#reply.element);
    game.on("valid", () => this.#play());
  }

  reveal(isInSight) {
    this.#reply.reveal(isInSight);
  }

  #play(delay = 0) {
    const { game, table } = this;
    const rounds = table.rounds ? counted(table.rounds, "round") : "no rounds yet";
    this.adding.disabled = table.players >= MOST_PLAYERS;
    this.#state.textContent = `${counted(table.players, "player")}, ${rounds}`;
    if (game.valid) this.ways.show();
    if (!table.rounds || !game.valid) return this.#reply.blank();
    const chart = game.place.get("course", "paths");
    const options = this.ways.typed(WAYS);
    this.#reply.ask("played", { source: game.valid.source, wager: game.oneWager, table, options, chart }, delay);
  }
}
