// The five steps of a game's first draw.

import { isComplete, missingSeats, namedRound, SCHEME } from "../../src/draw.js";
import type { Entry } from "../../src/entry.js";
import { type Child, html } from "../dom.js";
import type { Story } from "./story.js";
import * as values from "./values.js";
import { clock, type Key, t } from "./words.js";

interface Step {
  readonly title: Key;
  readonly why: string;
  readonly state: "done" | "waiting" | "going" | "skipped" | "unchecked";
  /** The kinds of entry whose fault is this step's. */
  readonly kinds: readonly Entry["kind"][];
  readonly at?: Entry;
  readonly values: readonly Child[];
}

export async function timeline(story: Story): Promise<Child[]> {
  const { game, chain, rolls, perRoll, firstSeed, culprit, faultyRoll, reveal, result } = story;
  const { seal, draws } = game;
  const draw = draws[0] ?? game.draw;
  const anchored = SCHEME[seal.scheme].anchored || namedRound(draw) !== undefined;
  const state = (done: boolean) =>
    done ? "done" : result.fault ? "unchecked" : reveal ? "skipped" : "waiting";
  const steps: Step[] = [
    {
      title: "step.sealed",
      why: t("step.sealed.why"),
      state: "done",
      kinds: ["seal"],
      at: seal,
      values: [values.commitment(draw)],
    },
    {
      title: draw.seats.length === 2 ? "step.contributed" : "step.contributed.one",
      why: t("step.contributed.why"),
      state: state(missingSeats(draw).length === 0),
      kinds: ["contribution"],
      at: draw.contributions.at(-1),
      values: values.contributions(draw),
    },
    {
      title: anchored ? "step.anchored" : "step.unanchored",
      why: t(anchored ? "step.anchored.why" : "step.unanchored.why"),
      state: anchored ? state(isComplete(draw)) : "skipped",
      kinds: ["anchor"],
      at: draw.anchor,
      values: [values.anchor(draw, chain)],
    },
    {
      title: reveal ? "step.played" : "step.playing",
      why: t("step.played.why", { n: rolls.length }),
      state: game.n > 1 && !reveal && !result.fault && !game.lapse ? "going" : state(game.n > 1),
      kinds: ["roll", "move", "cube"],
      values: [await values.binding(seal, draw)],
    },
    {
      title: "step.revealed",
      why: t("step.revealed.why"),
      state: state(draw.seed !== undefined || result.fault?.code === "dice"),
      kinds: ["reveal", "lapse"],
      at: (perRoll && rolls[0]) || reveal,
      values: [values.seed(firstSeed)],
    },
  ];
  const item = (step: Step) => {
    const shown = culprit && step.kinds.includes(culprit.kind) ? "failed" : step.state;
    const when = shown === "done" && step.at && clock(step.at.t);
    const where = shown === "failed" && faultyRoll && t("step.failedAt", { roll: faultyRoll.n });
    return html(
      "li",
      { class: shown },
      html("h3", {}, t(step.title), " ", html("small", {}, when || where || t(`step.${shown}`))),
      html("p", {}, step.why),
      values.list(...step.values),
    );
  };
  return [
    html("h2", {}, t("steps.title")),
    perRoll && html("p", {}, t("steps.perRoll")),
    html("ol", { class: "timeline" }, ...steps.map(item)),
  ];
}
