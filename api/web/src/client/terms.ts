import {
  type BySeat,
  OPTIONS,
  type Option,
  type Rules,
  type Scheme,
  type Seal,
  type Seat,
} from "../entry.js";

/** What the players agree to. The game server seals a game on them, and each device holds the seal against them. */
export interface Terms {
  readonly match: string;
  /** The game's number in its match, from 1. A game that is played again takes a new one. */
  readonly number: number;
  /** The default is `sealed`. */
  readonly scheme?: Scheme;
  /** Who holds the seeds. The default is `ledger`. */
  readonly custody?: Seal["custody"];
  /** The default is `backgammon`. */
  readonly rules?: Rules;
  /** The game that is played under the rules `dice`. */
  readonly variant?: string;
  readonly options?: readonly Option[];
  /** The match length; left out in money play. */
  readonly length?: number;
  /** The score before this game. The default in a match is 0–0. */
  readonly score?: BySeat<number>;
  /** Who starts, where there is no opening roll. */
  readonly first?: Seat;
  /** The seat that the game server plays itself. */
  readonly house?: Seat;
}

/** The terms as a seal has them. */
export function inFull(terms: Terms): Record<keyof Terms, unknown> {
  const { match, number, variant, length, first, house } = terms;
  const { scheme = "sealed", custody = "ledger", rules = "backgammon" } = terms;
  const score = terms.score ?? (length === undefined ? undefined : [0, 0]);
  const options = terms.options?.length
    ? terms.options.toSorted((a, b) => OPTIONS.indexOf(a) - OPTIONS.indexOf(b))
    : undefined;
  return { match, number, scheme, custody, rules, variant, options, length, score, first, house };
}

/** Says how a seal differs from the terms, if it does. */
export function mismatch(terms: Terms, seal: Seal): string | undefined {
  const show = (value: unknown) => JSON.stringify(value) ?? "none";
  for (const [term, value] of Object.entries(inFull(terms))) {
    const [sealed, agreed] = [show(seal[term as keyof Terms]), show(value)];
    if (sealed !== agreed) return `the seal has ${sealed} as its ${term}, but the terms have ${agreed}`;
  }
  return undefined;
}
