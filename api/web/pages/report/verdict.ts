// The first thing that a player reads: the verdict, and how the game ended.

import { SCHEME } from "../../src/draw.js";
import type { Fault } from "../../src/fault.js";
import type { Game } from "../../src/game.js";
import type { Result } from "../../src/verify.js";
import { type Child, html } from "../dom.js";
import { t } from "./words.js";

const p = (text: string, kind?: string) => html("p", { class: kind }, text);

export const technical = (detail: string): HTMLElement =>
  html("details", {}, html("summary", {}, t("fault.details")), html("code", { lang: "en" }, detail));

function ending({ reveal, lapse, table, seal }: Game): Child {
  if (reveal === undefined) return undefined;
  const { end, winner, points = 0 } = reveal;
  const multiple = end === "bearoff" && seal.rules === "backgammon" ? points / table.cube : 1;
  const sentences = [
    winner !== undefined && t("end.won", { winner: t(`seat.${winner}`), n: points }),
    t(multiple === 2 ? "end.gammon" : multiple === 3 ? "end.backgammon" : `end.${end}`),
    lapse && t("end.late"),
  ];
  return p(sentences.filter(Boolean).join(" "), "ending");
}

function failure(fault: Fault, roll: number | undefined, blamed: boolean): Child[] {
  return [
    html("h2", {}, t(blamed ? "verdict.failed" : "verdict.failed.copy")),
    p(t(`fault.${fault.code}`), "ending"),
    p(t(blamed ? "blame.game" : "blame.copy")),
    roll !== undefined &&
      html("p", {}, html("a", { href: "#at-fault", class: "button" }, t("fault.goTo", { roll }))),
    technical(`${fault.code}: ${fault.message}`),
  ];
}

/** Words a result. `roll` is the one that its fault lies with, and `live` says that the page follows the game. */
export function wordVerdict(result: Result, roll: number | undefined, live: boolean): Child[] {
  const { verdict, fault, game, doubts } = result;
  // Only what the log's key has signed may be held against a game.
  if (fault)
    return failure(fault, roll, fault.ofGame && !!result.copy?.entries.some(({ i }) => i === fault.entry));
  if (game === undefined || verdict === "failed") return [];

  const rolls = game.n - 1;
  const heading = verdict === "verified" && rolls === 0 ? "noRolls" : verdict;
  const scheme = SCHEME[game.seal.scheme].perRoll ? "perRoll" : "sealed";
  return [
    html("h2", {}, t(`verdict.${heading}`)),
    (heading === "verified" || heading === "noRolls") && p(t(`verdict.${heading}.why`, { n: rolls })),
    (heading === "open" || heading === "withheld") && p(t(`verdict.${heading}.${scheme}`)),
    ...doubts.map((doubt) => p(t(`doubt.${doubt}`))),
    ending(game),
    live && p(t("verdict.live")),
    heading === "verified" &&
      html(
        "p",
        {},
        html("a", { href: "#grade" }, t("verdict.grade", { grade: t(`grade.${result.precedence}`) })),
      ),
    p(t("verdict.here"), "quiet"),
  ];
}
