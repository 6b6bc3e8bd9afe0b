// The first thing that a player reads: the verdict, and how the game ended.

import type { Fault } from "../../src/fault.js";
import type { Result } from "../../src/verify.js";
import { type Child, html } from "../dom.js";
import type { Story } from "./story.js";
import { t } from "./words.js";

const p = (text: string, kind?: string) => html("p", { class: kind }, text);

export const technical = (detail: string): HTMLElement =>
  html("details", {}, html("summary", {}, t("fault.details")), html("code", { lang: "en" }, detail));

function ending({ reveal, game: { lapse, table } }: Story): Child {
  if (reveal === undefined) return undefined;
  const { end, winner, points = 0 } = reveal;
  const multiple = end === "bearoff" && table.decision?.points === points ? points / table.cube : 1;
  const sentences = [
    winner !== undefined && t("end.won", { winner: t(`seat.${winner}`), n: points }),
    t(multiple === 2 ? "end.gammon" : multiple === 3 ? "end.backgammon" : `end.${end}`),
    lapse && t("end.late"),
  ];
  return p(sentences.filter(Boolean).join(" "), "ending");
}

function failure(fault: Fault, story: Story | undefined, blamed: boolean): Child[] {
  const roll = story?.faultyRoll?.n;
  return [
    html("h2", {}, t(blamed ? "verdict.failed" : "verdict.failed.copy")),
    p(t(`fault.${fault.code}`), "ending"),
    p(t(blamed ? "blame.game" : "blame.copy")),
    blamed && story && ending(story),
    roll !== undefined &&
      html("p", {}, html("a", { href: "#at-fault", class: "button" }, t("fault.goTo", { roll }))),
    technical(`${fault.code}: ${fault.message}`),
  ];
}

/** Words a result. `live` says that the page follows the game, so a fault is one of its feed. */
export function wordVerdict(result: Result, story: Story | undefined, live: boolean): Child[] {
  const { verdict, fault, doubts } = result;
  // Only what the log's key has signed may be held against a game, and a feed's entries are not signed.
  if (fault) return failure(fault, story, fault.ofGame && !live);
  if (story === undefined || verdict === "failed") return [];

  const rolls = story.rolls.length;
  const heading = verdict === "verified" && rolls === 0 ? "noRolls" : verdict;
  const scheme = story.perRoll ? "perRoll" : "sealed";
  return [
    html("h2", {}, t(`verdict.${heading}`)),
    (heading === "verified" || heading === "noRolls") && p(t(`verdict.${heading}.why`, { n: rolls })),
    (heading === "open" || heading === "withheld") && p(t(`verdict.${heading}.${scheme}`)),
    ...doubts.map((doubt) => p(t(`doubt.${doubt}`))),
    ending(story),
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
