// What a game server adds to its commands when it holds the seeds.

import type { Hex } from "../../bytes.js";
import { anchorOf, bind, commit, fillCup } from "../../dice.js";
import { mixOf, SCHEME } from "../../draw.js";
import type { Chain } from "../../entry.js";
import { Fault } from "../../fault.js";
import type { Game } from "../../game.js";
import type { Fields } from "../../json.js";
import { readEntry } from "../../spelling.js";
import type { Outcome } from "../state.js";
import { Refusal } from "./errors.js";
import { openGame } from "./history.js";

/** Gives the seed of the draw that starts with a game's roll `n`. */
export type Seeds = (n: number) => Promise<Hex>;

const drawSeed = (game: Game, seeds: Seeds) => seeds(SCHEME[game.seal.scheme].perRoll ? game.n : 1);

/** The fields of the next roll. `signature` is that of the draw's round, if the game still lacks its anchor. */
export async function rollFields(game: Game, seeds: Seeds, signature: Hex | undefined): Promise<Fields> {
  const { seal, draw, n } = game;
  const [seed, mix] = await Promise.all([drawSeed(game, seeds), mixOf(seal, draw)]);
  const cup = await fillCup(seed, bind(signature ? { ...mix, anchor: await anchorOf(signature) } : mix));
  const { dice } = await cup(n);
  return SCHEME[seal.scheme].perRoll ? { dice, seed, next: await commit(await seeds(n + 1)) } : { dice };
}

/**
 * The seed for a reveal. Unless play is over, the reveal is first tried on a copy of the game: one that
 * the ledger refused would have shown it the seed of a game that goes on.
 */
export async function lastSeed(game: Game, seeds: Seeds, chain: Chain, result?: Outcome): Promise<Hex> {
  const seed = await drawSeed(game, seeds);
  if (game.reveal || game.table.decision) return seed;
  const { seal, newest } = game;
  if (result === undefined)
    throw new Refusal("rules", `game ${seal.i}: play has not decided it; give its end`);
  const stamp = { i: newest.i + 1, t: Math.max(newest.t, Date.now()), prev: newest.hash, last: newest.hash };
  try {
    const fields = JSON.stringify({ ...stamp, kind: "reveal", game: seal.i, seed, ...result });
    const trial = openGame(seal, chain);
    for (const entry of [...game.entries.slice(1), await readEntry(JSON.parse(fields))])
      await trial.apply(entry);
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault;
    // Wrong dice that something else has logged are no reason to withhold the seed.
    if (fault.code !== "dice") throw new Refusal(fault.ofGame ? fault.code : "invalid", fault.message);
  }
  return seed;
}
