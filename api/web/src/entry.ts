// The entries of section 3 of docs/protocol.md.

import type { Hex } from "./bytes.js";

export const SCHEMES = ["sealed", "live", "correspondence"] as const;
export const OPTIONS = ["crawford", "jacoby", "reroll"] as const;
export const ACTIONS = ["double", "take", "drop", "beaver"] as const;
export const ENDS = ["bearoff", "drop", "resign", "timeout", "tie", "abort", "expired"] as const;

export type Scheme = (typeof SCHEMES)[number];
export type Option = (typeof OPTIONS)[number];
export type Action = (typeof ACTIONS)[number];
export type End = (typeof ENDS)[number];
export type Rules = "backgammon" | "dice";
export type Seat = 0 | 1;
export type BySeat<T> = readonly [T, T];

/** The two dice of a roll, in the order in which they were drawn. */
export type Dice = readonly [number, number];

/** One pair for each die used. Points count from the mover's side: 25 is the bar and 0 is off. */
export type Play = readonly (readonly [from: number, to: number])[];

export const other = (seat: Seat): Seat => (seat === 0 ? 1 : 0);

/** The drand chain that a log anchors in. */
export interface Chain {
  readonly chain: Hex;
  readonly key: Hex;
  readonly genesis: number;
  readonly period: number;
  readonly group: Hex;
  readonly id: string;
}

interface Stamped<Kind> {
  /** The leaf hash. It is no field of the entry: the reader has computed it. */
  readonly hash: Hex;
  readonly i: number;
  readonly t: number;
  readonly prev: Hex;
  readonly kind: Kind;
}

interface Linked<Kind> extends Stamped<Kind> {
  readonly game: number;
  readonly last: Hex;
}

export interface Genesis extends Stamped<"genesis"> {
  readonly version: 1;
  readonly origin: string;
  readonly key: string;
  readonly beacon: Chain;
}

export interface Seal extends Stamped<"seal"> {
  readonly server: string;
  readonly match: string;
  readonly number: number;
  readonly scheme: Scheme;
  readonly rules: Rules;
  readonly variant?: string;
  readonly options?: readonly Option[];
  readonly first?: Seat;
  readonly length?: number;
  readonly score?: BySeat<number>;
  readonly players: BySeat<string>;
  readonly keys?: BySeat<Hex>;
  readonly house?: Seat;
  readonly tags?: BySeat<readonly string[]>;
  readonly custody: "ledger" | "server";
  readonly ttl: number;
  readonly commitment: Hex;
}

export interface Contribution extends Linked<"contribution"> {
  readonly n: number;
  readonly seat: Seat;
  readonly value: Hex;
  readonly by?: "server";
  readonly sig?: Hex;
  readonly round?: number;
}

export interface Anchor extends Linked<"anchor"> {
  readonly n: number;
  readonly round: number;
  readonly signature: Hex;
}

export interface Roll extends Linked<"roll"> {
  readonly n: number;
  readonly seat?: Seat;
  readonly dice: Dice;
  readonly seed?: Hex;
  readonly next?: Hex;
}

export interface Move extends Linked<"move"> {
  readonly n: number;
  readonly seat: Seat;
  readonly play: Play;
}

export interface CubeAction extends Linked<"cube"> {
  readonly n: number;
  readonly seat: Seat;
  readonly action: Action;
}

export interface Reveal extends Linked<"reveal"> {
  readonly seed: Hex;
  readonly end: End;
  readonly winner?: Seat;
  readonly points?: number;
}

export type Lapse = Linked<"lapse">;

export interface Witness extends Stamped<"witness"> {
  readonly checkpoint: string;
}

export interface Upgrade extends Stamped<"upgrade"> {
  readonly version: number;
}

/** An entry that goes on with a game. */
export type Step = Contribution | Anchor | Roll | Move | CubeAction | Reveal | Lapse;

export type Entry = Genesis | Seal | Step | Witness | Upgrade;
