// The board and the cube of a game under the rules `backgammon`. Moves are followed, not judged:
// whether a play fits its dice, and uses as much of them as it must, is left to `rollbook verify`.

import {
  type BySeat,
  type CubeAction,
  type Move,
  other,
  type Reveal,
  type Seal,
  type Seat,
} from "./entry.js";
import { Fault } from "./fault.js";

export const OFF = 0;
export const BAR = 25;
const CHECKERS = 15;
const MAX_CUBE = 4096;
/** From a seat's side, the first point of its opponent's home board. */
const FAR_HOME = 19;

/** The checkers on each point, by seat and from that seat's side. */
export type Board = BySeat<readonly number[]>;

/** How a decided game must end. */
export type Decision = Required<Pick<Reveal, "end" | "winner" | "points">>;

/** A position. It never changes: each step gives a new one. */
export interface Table {
  readonly board: Board;
  readonly cube: number;
  /** The cube's owner; nobody while it is in the middle. */
  readonly owner?: Seat;
  /** The seat whose double waits for its answer. */
  readonly doubler?: Seat;
  readonly moved: boolean;
  readonly decision?: Decision;
}

const side = Array.from({ length: BAR + 1 }, (_, point) => ({ 24: 2, 13: 5, 8: 3, 6: 5 })[point] ?? 0);

export const START: Table = { board: [side, side], cube: 1, moved: false };

/** Makes a move. Throws the fault `rules` at a step that no board could show. */
export function afterMove(table: Table, seal: Seal, { i, seat, play }: Move): Table {
  const own = [...table.board[seat]];
  const theirs = [...table.board[other(seat)]];
  const add = (points: number[], point: number, count: number) => {
    points[point] = (points[point] ?? 0) + count;
  };
  for (const [from, to] of play) {
    const met = to === OFF ? 0 : (theirs[BAR - to] ?? 0);
    if (to >= from) throw new Fault("rules", i, `${from}/${to} does not go forward`);
    if (own[from] === 0) throw new Fault("rules", i, `seat ${seat} has no checker on point ${from}`);
    if (met > 1) throw new Fault("rules", i, `point ${to} is blocked`);
    add(own, from, -1);
    add(own, to, 1);
    add(theirs, BAR - to, -met);
    add(theirs, BAR, met);
  }
  const next: Table = { ...table, board: seat === 0 ? [own, theirs] : [theirs, own], moved: true };
  if (own[OFF] !== CHECKERS) return next;
  const single = theirs[OFF] !== 0 || (seal.options?.includes("jacoby") && table.owner === undefined);
  const multiple = single ? 1 : theirs.slice(FAR_HOME).some(Boolean) ? 3 : 2;
  return { ...next, decision: { end: "bearoff", winner: seat, points: table.cube * multiple } };
}

/** Offers or answers a double, by the seat whose turn it is to do so. Throws the fault `rules`. */
export function afterCube(table: Table, seal: Seal, { i, seat, action }: CubeAction): Table {
  const broken = (detail: string) => new Fault("rules", i, detail);
  if (action === "double") {
    if (table.doubler !== undefined) throw broken("a double is answered with a double");
    if (!table.moved) throw broken("a double before the game's first move");
    if (seal.options?.includes("crawford")) throw broken("a double in the Crawford game");
    if (table.owner === other(seat)) throw broken(`seat ${seat} doubles, but the cube is its opponent's`);
    if (table.cube >= MAX_CUBE) throw broken(`a double with the cube at ${table.cube}`);
    return { ...table, doubler: seat };
  }
  const { doubler, ...answered } = table;
  if (doubler === undefined) throw broken(`a ${action} with no double`);
  if (action === "drop")
    return { ...answered, decision: { end: "drop", winner: doubler, points: table.cube } };
  if (action === "beaver" && seal.length !== undefined) throw broken("a beaver in match play");
  return { ...answered, cube: table.cube * (action === "beaver" ? 4 : 2), owner: seat };
}

/** Throws the fault `rules` unless a reveal's result is the table's. */
export function checkResult({ decision }: Table, { i, end, winner, points }: Reveal): void {
  if (decision === undefined) {
    if (end !== "bearoff" && end !== "drop" && end !== "tie") return;
    throw new Fault("rules", i, `the end is ${end}, but the game is not decided`);
  }
  if (end === decision.end && winner === decision.winner && points === decision.points) return;
  throw new Fault(
    "rules",
    i,
    `the game ended in ${decision.end}, with ${decision.points} for seat ${decision.winner}`,
  );
}
