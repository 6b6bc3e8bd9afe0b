import { commit, type Derivation } from "../../src/dice.js";
import { cupOf, type Draw, isComplete, SCHEME } from "../../src/draw.js";
import type { Chain, Entry, Reveal, Roll } from "../../src/entry.js";
import type { Game } from "../../src/game.js";
import type { Result } from "../../src/verify.js";

/** A logged roll, beside what its draw gives. */
export interface Told {
  readonly roll: Roll;
  readonly draw?: Draw;
  /** Missing while the seed is not shown, or if it does not open the commitment. */
  readonly derivation?: Derivation;
}

/** A game as the page tells it. Unlike the state machine, it goes on past a fault. */
export class Story {
  /** The entry at fault. */
  readonly culprit: Entry | undefined;
  readonly rolls: readonly Roll[];
  readonly reveal: Reveal | undefined;

  constructor(
    readonly result: Result,
    readonly game: Game,
    readonly chain: Chain,
  ) {
    const signed = result.copy?.entries ?? [];
    const entries: readonly Entry[] = signed.length > game.entries.length ? signed : game.entries;
    this.culprit = entries.find(({ i }) => i === result.fault?.entry);
    this.rolls = entries.filter((entry) => entry.kind === "roll");
    this.reveal = entries.find((entry) => entry.kind === "reveal");
  }

  get perRoll(): boolean {
    return SCHEME[this.game.seal.scheme].perRoll;
  }

  /** The logged roll that the fault lies with, or that the entry at fault belongs to. */
  get faultyRoll(): Roll | undefined {
    const { culprit } = this;
    if (culprit?.kind === "roll") return culprit;
    const n = culprit && "n" in culprit && (this.perRoll || culprit.kind === "move") ? culprit.n : undefined;
    return this.rolls.find((roll) => roll.n === n);
  }

  /** The seed that the log shows for the first draw, be it the true one or not. */
  get firstSeed(): string | undefined {
    const first = this.perRoll ? this.rolls[0] : undefined;
    return (first ?? this.reveal)?.seed;
  }

  /** Works out the rolls from the place `from` on. */
  tell(from: number): Promise<Told[]> {
    const { seal, draws } = this.game;
    const open = async (draw: Draw | undefined, seed: string | undefined) =>
      draw && seed && isComplete(draw) && (await commit(seed)) === draw.commitment
        ? cupOf(seal, draw, seed)
        : undefined;
    const only = this.perRoll ? undefined : open(draws[0], this.firstSeed);
    return Promise.all(
      this.rolls.slice(from).map(async (roll, at) => {
        const draw = draws[this.perRoll ? from + at : 0];
        const cup = await (only ?? open(draw, roll.seed));
        return { roll, draw, derivation: await cup?.(roll.n) };
      }),
    );
  }
}
