import type { CubeAction, Move, Roll, Seat } from "../../src/entry.js";
import type { Game } from "../../src/game.js";
import { afterCube, afterMove, BAR, OFF, START, type Table } from "../../src/table.js";
import { drawDice, fill, html } from "../dom.js";
import { drawBoard } from "./board.js";
import { type Key, t } from "./words.js";

/** A position, with the entry that led to it and the newest roll. */
interface Frame {
  readonly table: Table;
  readonly entry?: Move | CubeAction;
  readonly roll?: Roll;
}

const FIRST: Frame = { table: START };

function framesOf({ seal, entries }: Game): Frame[] {
  const frames = [FIRST];
  let table = START;
  let roll: Roll | undefined;
  for (const entry of entries) {
    if (entry.kind === "roll") roll = entry;
    if (entry.kind !== "move" && entry.kind !== "cube") continue;
    table = entry.kind === "move" ? afterMove(table, seal, entry) : afterCube(table, seal, entry);
    frames.push({ table, entry, roll });
  }
  return frames;
}

function caption({ entry, roll }: Frame): (Node | string)[] {
  if (entry === undefined) return [t("board.start")];
  const who = t(`seat.${entry.seat}`);
  if (entry.kind === "cube") return [t(`board.${entry.action}`, { who })];
  const name = (point: number) => (point === BAR ? t("board.bar") : point === OFF ? t("board.off") : point);
  const play = entry.play.map((step) => step.map(name).join("/")).join(" ") || t("board.noMove");
  return [t("board.move", { roll: entry.n, who }), " ", drawDice(roll?.dice ?? []), " ", html("b", {}, play)];
}

/** A board that steps through a game. While it shows the newest position, it keeps up with new moves. */
export class Replay {
  readonly element = html("section", { id: "replay" }, html("h2", {}, t("board.title")));
  readonly #picture = html("div");
  readonly #caption = html("output");
  readonly #pips = html("p", { class: "quiet" });
  readonly #slider = html("input", {
    type: "range",
    min: 0,
    max: 0,
    value: 0,
    "aria-label": t("board.position"),
  });
  #frames = [FIRST];

  constructor(hasBoard: boolean) {
    const button = (sign: string, name: Key, steps: number) => {
      const element = html("button", { type: "button", "aria-label": t(name), title: t(name) }, sign);
      element.addEventListener("click", () => this.#go(this.#slider.valueAsNumber + steps));
      return element;
    };
    this.#slider.addEventListener("input", () => this.#go(this.#slider.valueAsNumber));
    const controls = html(
      "div",
      { class: "controls" },
      button("«", "board.first", -Infinity),
      button("‹", "board.back", -1),
      this.#slider,
      button("›", "board.forward", 1),
      button("»", "board.last", Infinity),
    );
    if (hasBoard) this.element.append(this.#picture, controls, this.#caption, this.#pips);
    else this.element.append(html("p", {}, t("board.none")));
  }

  show(game: Game): void {
    const following = this.#slider.value === this.#slider.max;
    this.#frames = framesOf(game);
    this.#slider.max = String(this.#frames.length - 1);
    if (following) this.#go(Infinity);
  }

  #go(wanted: number): void {
    const place = Math.max(0, Math.min(wanted, this.#frames.length - 1));
    const frame = this.#frames[place] ?? FIRST;
    const { table, entry } = frame;
    const pips = (seat: Seat) => table.board[seat].reduce((sum, count, point) => sum + count * point, 0);
    const standing = t("board.pips", { white: pips(0), black: pips(1), cube: table.cube });
    this.#slider.valueAsNumber = place;
    fill(this.#picture, drawBoard(table, entry?.kind === "move" ? entry : undefined, standing));
    fill(this.#caption, ...caption(frame));
    fill(this.#pips, standing);
  }
}
