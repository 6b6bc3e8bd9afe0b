import type { Hex } from "./bytes.js";
import { anchorOf, bind, type Cup, commit, fillCup, type Mix } from "./dice.js";
import {
  type Anchor,
  type Contribution,
  other,
  type Roll,
  type Scheme,
  type Seal,
  type Seat,
} from "./entry.js";
import { Fault } from "./fault.js";

/** The table of section 2 of docs/protocol.md. */
export const SCHEME: {
  readonly [scheme in Scheme]: { perRoll: boolean; anchored: boolean; leastValue: number };
} = {
  sealed: { perRoll: false, anchored: true, leastValue: 1 },
  live: { perRoll: true, anchored: false, leastValue: 16 },
  correspondence: { perRoll: true, anchored: true, leastValue: 1 },
};

/** One seed with the values and the anchor that are mixed with it. Only its game changes it. */
export interface Draw {
  readonly commitment: Hex;
  /** The seats that contribute to it. */
  readonly seats: readonly Seat[];
  readonly contributions: Contribution[];
  anchor?: Anchor;
  readonly rolls: Roll[];
  /** The seed, once it is shown and has opened the commitment. */
  seed?: Hex;
}

/** Starts a draw. `turn` is the seat that its first roll is for, or nobody in the opening. */
export function newDraw(seal: Seal, commitment: Hex, turn: Seat | undefined): Draw {
  const wanted: Seat[] = turn === undefined || !SCHEME[seal.scheme].perRoll ? [0, 1] : [turn];
  const seats = seal.house !== undefined && wanted.includes(seal.house) ? [other(seal.house)] : wanted;
  return { commitment, seats, contributions: [], rolls: [] };
}

/** The seats whose values a draw still lacks. */
export const missingSeats = (draw: Draw): Seat[] =>
  draw.seats.filter((seat) => draw.contributions.every((given) => given.seat !== seat));

/** The round that a draw has named, if it has. */
export const namedRound = (draw: Draw): number | undefined => draw.contributions.at(-1)?.round;

/** Whether a draw has all its values, and its anchor if it takes one. */
export const isComplete = (draw: Draw): boolean =>
  missingSeats(draw).length === 0 && (namedRound(draw) === undefined || draw.anchor !== undefined);

/** What a complete draw mixes with its seed. */
export async function mixOf({ match, number }: Seal, { contributions, anchor }: Draw): Promise<Mix> {
  const value = (seat: Seat) => contributions.find((given) => given.seat === seat)?.value ?? "";
  return {
    match,
    number,
    values: [value(0), value(1)],
    anchor: anchor ? await anchorOf(anchor.signature) : "",
  };
}

/** Gives the rolls of a complete draw under a seed. */
export const cupOf = async (seal: Seal, draw: Draw, seed: Hex): Promise<Cup> =>
  fillCup(seed, bind(await mixOf(seal, draw)));

/** Checks that the seed which entry `i` shows opens a draw's commitment, and gives each of `rolls`. */
export async function checkSeed(
  seal: Seal,
  draw: Draw,
  i: number,
  seed: Hex,
  rolls: readonly Roll[],
): Promise<void> {
  const opened = await commit(seed);
  if (opened !== draw.commitment) {
    throw new Fault(
      "commitment",
      i,
      `the seed's hash is ${opened}, but the commitment is ${draw.commitment}`,
    );
  }
  if (rolls.length === 0) return;
  const cup = await cupOf(seal, draw, seed);
  const checked = await Promise.all(
    rolls.map(async (roll) => ({ roll, dice: (await cup(roll.n)).dice.join("-") })),
  );
  for (const { roll, dice } of checked) {
    const logged = roll.dice.join("-");
    if (logged !== dice)
      throw new Fault("dice", roll.i, `roll ${roll.n} is ${logged}, but its draw gives ${dice}`);
  }
}
