// Each roll, logged beside recomputed. A roll opens to show how it was worked out.

import { concat, hex } from "../../src/bytes.js";
import { type Derivation, FAIR_BYTES } from "../../src/dice.js";
import { type Child, drawDice, html } from "../dom.js";
import type { Story, Told } from "./story.js";
import * as values from "./values.js";
import { t } from "./words.js";

const byteHex = (byte: number) => hex(Uint8Array.of(byte));

function working(n: number, { blocks, used }: Derivation): Child[] {
  const read = [...concat(...blocks).subarray(0, Math.max(...used) + 1)];
  const drawByte = (byte: number, place: number) =>
    html(used.includes(place) ? "mark" : place < read.length ? "s" : "span", {}, byteHex(byte));
  const explain = (value: number) =>
    t(value < FAIR_BYTES ? "roll.used" : "roll.skipped", {
      hex: byteHex(value),
      value,
      rest: value % 6,
      die: (value % 6) + 1,
    });
  return [
    ...blocks.map((block, counter) =>
      values.list(
        html("dt", {}, t("roll.block", { roll: n, counter })),
        html(
          "dd",
          { class: "bytes" },
          ...[...block].map((byte, at) => drawByte(byte, counter * block.length + at)),
        ),
      ),
    ),
    html(
      "ul",
      {},
      ...read.map((byte) => html("li", {}, explain(byte))),
      read.length === used.length && html("li", {}, t("roll.noneSkipped")),
    ),
  ];
}

async function inside(story: Story, { roll, draw, derivation }: Told): Promise<HTMLElement> {
  const own = story.perRoll && draw;
  return html(
    "div",
    { class: "inside" },
    roll === story.faultyRoll && html("p", { class: "flag" }, t("roll.fault")),
    own &&
      values.list(
        values.commitment(draw),
        ...values.contributions(draw),
        values.anchor(draw, story.chain),
        await values.binding(story.game.seal, draw),
        values.seed(roll.seed),
      ),
    ...(derivation ? working(roll.n, derivation) : [html("p", {}, t("roll.noSeed"))]),
  );
}

function line(story: Story, told: Told, atFault: boolean): HTMLElement {
  const { roll, derivation } = told;
  const outcome = !derivation
    ? "unchecked"
    : derivation.dice.join() === roll.dice.join()
      ? "same"
      : "differs";
  const who =
    roll.seat === undefined
      ? html("span", { class: "quiet" }, t("roll.opening"))
      : html("span", {}, html("span", { class: `checker seat${roll.seat}` }), t(`seat.${roll.seat}`));
  const summary = html(
    "summary",
    { id: atFault ? "at-fault" : undefined },
    html("span", { class: "quiet" }, String(roll.n)),
    who,
    drawDice(roll.dice),
    html("span", { class: "sign", role: "img", "aria-label": t(`roll.${outcome}`) }),
    derivation
      ? drawDice(derivation.dice)
      : html("span", { class: "quiet", "aria-hidden": "true" }, t("roll.unchecked")),
  );
  const details = html("details", { class: `roll ${outcome}`, "data-n": roll.n }, summary);
  details.classList.toggle("at-fault", atFault);
  details.addEventListener("toggle", async () => details.append(await inside(story, told)), { once: true });
  details.open = atFault;
  return details;
}

/** The list only grows while a game is followed, so a roll that the reader has opened stays open. */
export class Rolls {
  readonly element = html("section", { id: "rolls" });
  #shown = 0;
  #under: string | undefined;

  async show(story: Story): Promise<void> {
    const under = `${story.perRoll || story.firstSeed} ${story.culprit?.i}`;
    if (under !== this.#under) this.#restart(under);
    const { faultyRoll } = story;
    const told = await story.tell(this.#shown);
    for (const each of told) this.element.append(line(story, each, each.roll === faultyRoll));
    this.#shown += told.length;
    this.element.hidden = this.#shown === 0;
  }

  #restart(under: string): void {
    this.#under = under;
    this.#shown = 0;
    const names = ["#", t("rolls.who"), t("rolls.logged"), "", t("rolls.recomputed")];
    this.element.replaceChildren(
      html("h2", {}, t("rolls.title")),
      html("p", { class: "quiet" }, t("rolls.hint")),
      html("div", { class: "columns" }, ...names.map((name) => html("span", {}, name))),
    );
  }
}
