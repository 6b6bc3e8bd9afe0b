// The script of /dice: three things to try.

import catalogue from "../../pages/text/toys.json" with { type: "json" };
import { hex, unhex } from "../src/bytes.js";
import { commit, FAIR_BYTES, fillCup } from "../src/dice.js";
import { hasWebCrypto } from "../src/hash.js";
import { drawDice, fill, find, html } from "./dom.js";
import { language, translator } from "./text.js";

const t = translator(catalogue);

const all = <E extends HTMLElement>(selector: string) => [...document.querySelectorAll<E>(selector)];

/** A whole number from 0 up to `count`, which divides 252, by the rule that the real dice follow. */
function random(count: number): number {
  for (;;) {
    const [byte = 0] = crypto.getRandomValues(new Uint8Array(1));
    if (byte < FAIR_BYTES) return byte % count;
  }
}

function pickDistance(): void {
  const picker = find("#distance", HTMLInputElement);
  const light = () => {
    const distance = picker.value;
    const reaches = (cell: HTMLElement) => cell.dataset.reaches?.split(" ").includes(distance) ?? false;
    const n = all("#reach tbody td").filter((cell) => cell.classList.toggle("lit", reaches(cell))).length;
    find("#reaching", HTMLOutputElement).value = t("reach.count", {
      n,
      distance,
      percent: Math.round((100 * n) / 36),
    });
  };
  picker.addEventListener("input", light);
  // A browser may put back the picker's value when the reader returns.
  addEventListener("pageshow", light);
}

function rollMany(): void {
  const cells = all("#streaks tbody td");
  let counts = cells.map(() => 0);
  const show = () => {
    const most = Math.max(1, ...counts);
    cells.forEach((cell, at) => {
      const count = counts[at] ?? 0;
      cell.textContent = String(count);
      cell.classList.toggle("empty", count === 0);
      cell.style.setProperty("--share", `${(100 * count) / most}%`);
    });
    const sum = (some: number[]) => some.reduce((a, b) => a + b, 0).toLocaleString(language());
    find("#total", HTMLOutputElement).value = t("streaks.total", {
      total: sum(counts),
      empty: counts.filter((count) => count === 0).length,
      doubles: sum(counts.filter((_, at) => at % 7 === 0)),
    });
  };
  for (const button of all<HTMLButtonElement>("#streaks button")) {
    button.addEventListener("click", () => {
      if (button.id === "reset") counts = cells.map(() => 0);
      for (let left = Number(button.value); left > 0; left--) {
        const at = random(36);
        counts[at] = (counts[at] ?? 0) + 1;
      }
      show();
    });
  }
}

function tamper(): void {
  const bytes = all<HTMLButtonElement>("#tamper .bytes button");
  const outcome = find("#caught", HTMLOutputElement);
  if (!hasWebCrypto()) {
    outcome.value = t("tamper.insecure");
    return;
  }
  const published = find("#published", HTMLElement).textContent ?? "";
  const binding = unhex(find("#tamper", HTMLElement).dataset.binding ?? "");
  const seedNow = () => bytes.map((byte) => byte.textContent).join("");
  const check = async () => {
    const seed = seedNow();
    const [fingerprint, cup] = await Promise.all([commit(seed), fillCup(seed, binding)]);
    const rolls = await Promise.all(all("#first-rolls .dice").map((_, at) => cup(at + 1)));
    if (seed !== seedNow()) return;
    const digits = [...fingerprint].map((digit, at) =>
      digit === published[at] ? digit : html("u", {}, digit),
    );
    fill(find("#fingerprint", HTMLElement), ...digits);
    fill(find("#first-rolls", HTMLElement), ...rolls.map(({ dice }) => drawDice(dice)));
    outcome.className = fingerprint === published ? "badge verified" : "badge failed";
    outcome.value = t(fingerprint === published ? "tamper.same" : "tamper.differs");
  };
  const set = (byte: HTMLButtonElement, changed: boolean) => {
    const shift = changed ? 1 + random(FAIR_BYTES) : 0;
    byte.textContent = hex(unhex(byte.value).map((value) => value + shift));
    byte.classList.toggle("changed", changed);
  };
  const onClick = (button: HTMLElement, act: () => void) =>
    button.addEventListener("click", () => {
      act();
      return check();
    });
  const changeOnly = (chosen: number) => {
    for (const [at, byte] of bytes.entries()) set(byte, at === chosen);
  };
  for (const byte of bytes) onClick(byte, () => set(byte, !byte.classList.contains("changed")));
  onClick(find("#change", HTMLElement), () => changeOnly(random(FAIR_BYTES) % bytes.length));
  onClick(find("#restore", HTMLElement), () => changeOnly(-1));
  void check();
}

pickDistance();
rollMany();
tamper();
