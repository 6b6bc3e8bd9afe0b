import catalogue from "../../../pages/text/game.json" with { type: "json" };
import { language, translator } from "../text.js";

export const t = translator(catalogue);

export type Key = keyof typeof catalogue;

/** A time in UTC, as the server writes it too. The protocol allows times that no calendar has. */
export function clock(milliseconds: number): string {
  const date = new Date(milliseconds);
  if (Number.isNaN(date.getTime())) return `${milliseconds} ms`;
  const locale = language() === "en" ? "en-GB" : "ru";
  return `${date.toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium", timeZone: "UTC" })} UTC`;
}
