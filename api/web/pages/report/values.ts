// The values of a draw, each under its name.

import { roundTime } from "../../src/beacon.js";
import { type Bytes, hex } from "../../src/bytes.js";
import { bind } from "../../src/dice.js";
import { type Draw, isComplete, mixOf, namedRound } from "../../src/draw.js";
import type { Chain, Seal } from "../../src/entry.js";
import { type Child, html } from "../dom.js";
import { clock, t } from "./words.js";

export const list = (...items: Child[]): HTMLElement => html("dl", { class: "values" }, ...items);

export const item = (name: string, ...value: Child[]): HTMLElement =>
  html("div", {}, html("dt", {}, name), html("dd", {}, html("code", {}, ...value)));

export const commitment = (draw: Draw): Child => item(t("value.commitment"), draw.commitment);

export const contributions = (draw: Draw): Child[] =>
  draw.contributions.map(({ seat, value, by, sig }) => {
    const note = by ? t("value.byServer") : sig && t("value.signed");
    return item([t(`value.of.${seat}`), note].filter(Boolean).join(", "), value);
  });

export function anchor(draw: Draw, chain: Chain): Child {
  const round = namedRound(draw);
  if (round === undefined) return undefined;
  return item(
    t("value.round", { round, time: clock(roundTime(chain, round)) }),
    draw.anchor?.signature ?? "…",
  );
}

/** Sets off the length in front of each part. */
function parts(binding: Bytes): Child[] {
  if (binding.length === 0) return [];
  const end = 4 + new DataView(binding.buffer, binding.byteOffset).getUint32(0);
  const length = html("span", { class: "length" }, hex(binding.subarray(0, 4)));
  return [length, hex(binding.subarray(4, end)), ...parts(binding.subarray(end))];
}

export async function binding(seal: Seal, draw: Draw): Promise<Child> {
  return isComplete(draw) && item(t("value.binding"), ...parts(bind(await mixOf(seal, draw))));
}

export const seed = (shown: string | undefined): Child => shown !== undefined && item(t("value.seed"), shown);
