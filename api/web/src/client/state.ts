import { isComplete, SCHEME } from "../draw.js";
import { type CubeAction, type Dice, type Entry, other, type Reveal, type Seat } from "../entry.js";
import { Fault } from "../fault.js";
import type { Game } from "../game.js";
import { afterCube, type Board, START } from "../table.js";

/** How a game has ended. */
export type Outcome = Pick<Reveal, "end" | "winner" | "points">;

/** A game at one moment: what to show, and what comes next. */
export interface State {
  /**
   * The kind of entry that play goes on with, or nothing once the game is revealed. `cube` is the
   * answer to a double. Both `anchor` and `roll` call for the game server's `roll`.
   */
  readonly next?: "seal" | "contribution" | "anchor" | "roll" | "move" | "cube" | "reveal";
  /** The seat that has to move, answer or roll. An opening roll is nobody's. */
  readonly seat?: Seat;
  /** The number of the roll to be played if a move is next, and else of the next roll. */
  readonly n: number;
  /** The dice to be played, if a move is next. */
  readonly dice?: Dice;
  /** The seats whose values are needed. */
  readonly awaited: readonly Seat[];
  /** Whether {@link seat} may double now. */
  readonly mayDouble: boolean;
  readonly board: Board;
  /** The cube has no owner while it is in the middle. */
  readonly cube: { readonly value: number; readonly owner?: Seat };
  /** There once play has decided the game, or it is revealed. */
  readonly result?: Outcome;
}

export function stateOf(game: Game | undefined): State {
  const { board, cube, owner, decision } = game?.table ?? START;
  const position = { board, cube: { value: cube, owner } };
  if (game === undefined) return { next: "seal", n: 1, awaited: [], mayDouble: false, ...position };
  const { turn, unplayed, reveal, awaited } = game;
  const next = nextOf(game);
  const answering = next === "move" || next === "cube";
  return {
    next,
    seat: answering && turn !== undefined ? other(turn) : turn,
    n: unplayed?.n ?? game.n,
    dice: unplayed?.dice,
    awaited,
    mayDouble: (next === "contribution" || next === "roll") && cubeIsFree(game),
    ...position,
    result: reveal ? { end: reveal.end, winner: reveal.winner, points: reveal.points } : decision,
  };
}

function nextOf(game: Game): State["next"] {
  if (game.reveal) return undefined;
  if (game.lapse || game.table.decision) return "reveal";
  if (game.unplayed) return "move";
  if (game.table.doubler !== undefined) return "cube";
  if (game.awaited.length > 0) return "contribution";
  return isComplete(game.draw) ? "roll" : "anchor";
}

function cubeIsFree({ seal, table, draw, turn }: Game): boolean {
  if (!table.moved || (SCHEME[seal.scheme].perRoll && draw.contributions.length > 0)) return false;
  try {
    afterCube(table, seal, { seat: turn, action: "double" } as CubeAction);
    return true;
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
}

/** Says in words what a game waits for. */
export function awaits({ next, n, seat, awaited }: State): string {
  if (next === undefined) return "nothing more";
  if (next === "move") return `seat ${seat}'s move for roll ${n}`;
  if (next === "cube") return `seat ${seat}'s answer to a double`;
  if (next === "contribution") return `the value of seat ${awaited.join(" and ")} for roll ${n}`;
  return next === "roll" ? `roll ${n}` : `the ${next}`;
}

/** A game's entries past an index. */
export function entriesAfter(game: Game | undefined, after: number): Entry[] {
  const entries = game?.entries ?? [];
  return entries.slice(entries.findLastIndex(({ i }) => i <= after) + 1);
}

/** Whether an entry is one of a game's. */
export const holds = (game: Game | undefined, entry: Entry): boolean =>
  game?.entries.findLast(({ i }) => i <= entry.i)?.hash === entry.hash;
