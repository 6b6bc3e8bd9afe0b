import { Unreadable } from "../../src/fault.js";
import type { Result } from "../../src/verify.js";
import { type Child, fill, find, html } from "../dom.js";
import { explainGrade } from "./grade.js";
import { Replay } from "./replay.js";
import { Rolls } from "./rolls.js";
import { Story } from "./story.js";
import { timeline } from "./timeline.js";
import { technical, wordVerdict } from "./verdict.js";
import { t } from "./words.js";

/** Why there is no verdict. */
type Excuse = "insecure" | "unreachable" | "broken" | `unreadable.${Unreadable["input"]}`;

/** The sections under the verdict. They last as long as one game is shown, and keep the reader's place. */
interface Sections {
  readonly seal: string;
  readonly steps: HTMLElement;
  readonly rolls: Rolls;
  readonly replay: Replay;
  readonly grade: HTMLElement;
}

/**
 * Fills the elements #verdict and #report, on a game's page and in the offline file.
 * #verdict has the attribute data-verdict only once this device has come to one, or to none: "unreadable".
 */
export class Report {
  readonly #verdict = find("#verdict", HTMLElement);
  readonly #body = find("#report", HTMLElement);
  #sections: Sections | undefined;

  /** Takes back all that is shown, and says something else. */
  clear(heading: string, why?: string): void {
    this.#say({}, html("h2", {}, heading), why && html("p", {}, why));
    this.#body.replaceChildren();
    this.#sections = undefined;
  }

  excuse(excuse: Excuse, detail?: string): void {
    const words = [html("h2", {}, t(`state.${excuse}`)), html("p", {}, t(`state.${excuse}.why`))];
    this.#say({ verdict: "unreadable" }, ...words, detail && technical(detail));
  }

  /** Says that an error has left no verdict. */
  giveUp(error: unknown): void {
    if (error instanceof Unreadable) this.excuse(`unreadable.${error.input}`, error.message);
    else this.excuse("broken", String(error));
  }

  /** Shows a result. Calls must not overlap. `live` says that newer results will follow. */
  async show(result: Result, live = false): Promise<void> {
    const { verdict, precedence, fault, game, copy } = result;
    const story = game && copy && new Story(result, game, copy.log.genesis.beacon);
    if (story) {
      await this.#tell(story);
    } else {
      this.#body.replaceChildren();
      this.#sections = undefined;
    }
    this.#say({ verdict, precedence, fault: fault?.code }, ...wordVerdict(result, story, live));
  }

  async #tell(story: Story): Promise<void> {
    const { seal } = story.game;
    if (this.#sections?.seal !== seal.hash) {
      const [steps, grade] = [html("section", { id: "steps" }), html("section", { id: "grade" })];
      const [rolls, replay] = [new Rolls(), new Replay(seal.rules === "backgammon")];
      this.#sections = { seal: seal.hash, steps, rolls, replay, grade };
      const jump = (to: "steps" | "rolls" | "replay" | "grade") =>
        html("a", { href: `#${to}` }, t(`jump.${to}`));
      const jumps = html(
        "nav",
        { class: "jumps" },
        jump("steps"),
        jump("rolls"),
        jump("replay"),
        jump("grade"),
      );
      fill(this.#body, jumps, steps, rolls.element, replay.element, grade);
    }
    const { steps, rolls, replay, grade } = this.#sections;
    const [told] = await Promise.all([timeline(story), rolls.show(story)]);
    fill(steps, ...told);
    fill(grade, ...explainGrade(story));
    replay.show(story.game);
  }

  #say(state: { verdict?: string; precedence?: string; fault?: string }, ...words: Child[]): void {
    // A screen reader speaks each change, so words that are the same stay.
    const next = html("div", {}, ...words);
    if (next.textContent !== this.#verdict.textContent) fill(this.#verdict, ...next.children);
    for (const name of ["verdict", "precedence", "fault"] as const) {
      if (state[name] === undefined) delete this.#verdict.dataset[name];
      else this.#verdict.dataset[name] = state[name];
    }
  }
}
