// Boxes for the options of play: how much is bet, on what, and when a player stops.

import { aside, Box, button, h, labelled, offer, row } from "../elements.js";
import { TYPING } from "./game.js";

// Each option: its label, and what an empty box means.
export const WAYS = {
  bankroll: ["Bankroll", "none"],
  staking: ["Staking", "flat"],
  max_bet: ["Table limit", "none"],
  target: ["Target", "none"],
  bet: ["Bets at once", "none"],
  stop: ["Stop when", "none"],
  track: ["Track", "none"],
};

/**
 * A box follows the file's [play] until something is typed in it. From then on it keeps that, in the game's
 * place under `key`. `onChange` is told how long to wait for more typing.
 */
export class WaysOfPlay {
  #help = aside();

  constructor(game, key, options, onChange) {
    const retype = (typed, delay) => {
      game.place.set(key, typed);
      onChange(delay);
    };
    const boxFor = (name) =>
      new Box((text) => retype({ ...game.place.get(key), [name]: text }, TYPING), { placeholder: options[name][1] });
    Object.assign(this, { game, key, options });
    this.boxes = Object.keys(options).map((name) => [name, boxFor(name)]);
    this.fields = Object.fromEntries(this.boxes.map(([name, box]) => [name, labelled(options[name][0], box.element)]));
    this.resetting = button("Back to the game's own", () => retype({}));
    this.element = h("div", { class: "panel" }, h("div", { class: "fields" }, Object.values(this.fields)), row(this.#help, this.resetting));
  }

  text(name) {
    return this.game.place.get(this.key)?.[name] ?? this.game.valid?.play[name] ?? "";
  }

  /** These options, as a question takes them. */
  typed(options) {
    return Object.fromEntries(Object.keys(options).map((name) => [name, this.text(name).trim() || options[name][1]]));
  }

  show() {
    const { place, valid } = this.game;
    const bets = valid.wagers.slice(0, 2).map(([name], at) => `${name}=${at ? 1 : 5}`);
    for (const [name, box] of this.boxes) box.show(this.text(name));
    this.resetting.hidden = !Object.keys(place.get(this.key, {})).length;
    this.#help.textContent = [
      `Staking is ${valid.stakings.join(", ")}, or a share of the wealth such as 25%.`,
      bets.length > 1 && `Bets are like ${bets.join("; ")}.`,
      "A stop is like net <= -20, and a track like played; drawdown.",
    ].filter(Boolean).join(" ");
  }
}

/** A lesson's short list of stakings, all played from one bankroll. It stands in for a `WaysOfPlay`. */
export class Systems {
  constructor(place, systems, bankroll, onChange) {
    const choose = () => {
      place.set("system", this.select.value);
      onChange();
    };
    this.bankroll = String(bankroll ?? "none");
    this.select = offer(h("select", { onchange: choose }), Object.entries(systems), place.get("system", Object.keys(systems)[0]));
    this.element = labelled("System", this.select);
  }

  typed() {
    return { staking: this.select.value, bankroll: this.bankroll };
  }

  show() {}
}
