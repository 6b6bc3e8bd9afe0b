// What a game's grade proves, and the parts of section 9 of docs/protocol.md that bear on this game.

import { GRADES, type Grade } from "../../src/verify.js";
import { type Child, html } from "../dom.js";
import type { Story } from "./story.js";
import * as values from "./values.js";
import { type Key, t } from "./words.js";

function limits({ game, perRoll, result }: Story): Key[] {
  const { custody, rules } = game.seal;
  const unanchored = game.draws.some((draw) => draw.rolls.length > 0 && !draw.anchor);
  const bearing: (Key | false)[] = [
    !perRoll && `limit.peek.${custody}`,
    unanchored && "limit.collude",
    rules === "dice" && "limit.fetch",
    "limit.abort",
    result.precedence === "proven" && "limit.witnesses",
    "limit.same",
    rules === "backgammon" && "limit.moves",
  ];
  return bearing.filter((key) => key !== false);
}

export function explainGrade(story: Story): Child[] {
  const { verdict, precedence, pinned, copy } = story.result;
  const graded = verdict === "verified" && story.rolls.length > 0;
  const item = (grade: Grade) => {
    const earned = graded && grade === precedence;
    return html(
      "li",
      { "aria-current": earned ? "true" : undefined },
      html("h3", {}, t(`grade.${grade}`), " ", earned && html("span", { class: "badge" }, t("grade.this"))),
      html("p", {}, t(`grade.${grade}.why`)),
    );
  };
  return [
    html("h2", {}, t("grade.title")),
    html("p", {}, t("grade.intro"), " ", !graded && t("grade.none")),
    html("ul", { class: "grades" }, ...GRADES.map(item).reverse()),
    html("h3", {}, t("limits.title")),
    html("ul", {}, ...limits(story).map((key) => html("li", {}, t(key)))),
    values.list(values.item(t(pinned ? "trust.pinned" : "trust.unpinned"), copy?.log.genesis.key)),
  ];
}
