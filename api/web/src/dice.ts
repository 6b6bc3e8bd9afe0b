// Sections 1 and 2 of docs/protocol.md: from a seed, values and an anchor to dice.

import { type Bytes, concat, type Hex, hex, lp, u32, unhex, utf8 } from "./bytes.js";
import type { BySeat, Dice, Seat } from "./entry.js";
import { hmac, sha256 } from "./hash.js";

/** The largest multiple of 6 that a byte can count to. Below it, each face has 42 bytes. */
export const FAIR_BYTES = 252;

/** SHA-256(seed). */
export const commit = async (seed: Hex): Promise<Hex> => hex(await sha256(unhex(seed)));

/** SHA-256 of a round's signature, which drand calls its randomness. */
export const anchorOf = async (signature: Hex): Promise<Hex> => hex(await sha256(unhex(signature)));

/** All that is mixed with one seed. A value or an anchor that the draw does not have is "". */
export interface Mix {
  readonly match: string;
  readonly number: number;
  readonly values: BySeat<Hex>;
  readonly anchor: Hex;
}

/** lp("rollbook/v1") ‖ lp(match) ‖ lp(number as decimal text) ‖ lp(value 0) ‖ lp(value 1) ‖ lp(anchor). */
export function bind({ match, number, values, anchor }: Mix): Bytes {
  const parts = [utf8("rollbook/v1"), utf8(match), utf8(String(number)), ...values.map(unhex), unhex(anchor)];
  return concat(...parts.map(lp));
}

/** A roll with the steps that gave it. */
export interface Derivation {
  readonly dice: Dice;
  /** block(0), block(1), …, as many as were read. */
  readonly blocks: readonly Bytes[];
  /** The places, in those blocks end to end, of the two bytes that gave the dice. Others before them were skipped. */
  readonly used: readonly number[];
}

/** Gives roll `n` of one draw. */
export type Cup = (n: number) => Promise<Derivation>;

/** Mixes a seed with a binding: block(c) = HMAC-SHA256(key = seed, binding ‖ u32(n) ‖ u32(c)). */
export async function fillCup(seed: Hex, binding: Bytes): Promise<Cup> {
  const mac = await hmac(unhex(seed));
  return async (n) => {
    const blocks: Bytes[] = [];
    for (;;) {
      blocks.push(await mac(concat(binding, u32(n), u32(blocks.length))));
      const [a, b] = [...concat(...blocks).entries()].filter(([, byte]) => byte < FAIR_BYTES);
      if (a && b) return { dice: [(a[1] % 6) + 1, (b[1] % 6) + 1], blocks, used: [a[0], b[0]] };
    }
  };
}

/** What a contribution's `sig` signs: lp("rollbook/v1 contribution") ‖ lp(state) ‖ u32(seat) ‖ lp(value). */
export function contributionMessage(state: Hex, seat: Seat, value: Hex): Bytes {
  return concat(lp(utf8("rollbook/v1 contribution")), lp(unhex(state)), u32(seat), lp(unhex(value)));
}
