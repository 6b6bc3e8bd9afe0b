// Which moves are legal, as in section 4 of docs/protocol.md.

import { type Dice, other, type Play, type Seat } from "../entry.js";
import { BAR, type Board, OFF } from "../table.js";

const HOME = 6;

/** The mover's checkers and the opponent's, each from its own side, and the play that led here. */
interface Position {
  readonly own: readonly number[];
  readonly theirs: readonly number[];
  readonly play: Play;
}

const start = (board: Board, seat: Seat): Position => ({
  own: board[seat],
  theirs: board[other(seat)],
  play: [],
});

const rearmost = ({ own }: Position) => own.findLastIndex((count) => count > 0);

const nameOf = ({ own, theirs }: Position) => `${own} ${theirs}`;

const orders = ([a, b]: Dice) =>
  a === b
    ? [[a, a, a, a]]
    : [
        [a, b],
        [b, a],
      ];

/** Moves one checker by a die, if it can go. */
function step(position: Position, from: number, die: number): Position | undefined {
  if (from === OFF || !position.own[from]) return undefined;
  const to = Math.max(from - die, OFF);
  const last = rearmost(position);
  const met = to === OFF ? 0 : (position.theirs[BAR - to] ?? 0);
  if (met > 1 || (last === BAR && from !== BAR)) return undefined;
  if (to === OFF && (last > HOME || (from < die && from !== last))) return undefined;
  const shift = (points: readonly number[], a: number, b: number) =>
    points.map((count, point) => count - Number(point === a) + Number(point === b));
  return {
    own: shift(position.own, from, to),
    theirs: met ? shift(position.theirs, BAR - to, BAR) : position.theirs,
    play: [...position.play, [from, to]],
  };
}

/** Yields each way to play dice in their order, as far as it goes. */
function* walk(position: Position, dice: readonly number[], highest = BAR): Generator<Position> {
  const [die, ...rest] = dice;
  let stuck = true;
  for (let from = highest; die !== undefined && from > OFF; from--) {
    const next = step(position, from, die);
    if (next === undefined) continue;
    stuck = false;
    // Any play of a double can be made from the rear forwards.
    yield* walk(next, rest, rest[0] === die ? from : BAR);
  }
  if (stuck) yield position;
}

/** What a play must match: the number of dice that it uses, and then its first die if that is its only one. */
const worth = ({ play }: Position, [die = 0]: readonly number[]) =>
  play.length * 10 + (play.length === 1 ? die : 0);

function bestWorth(position: Position, dice: Dice): number {
  let best = 0;
  for (const order of orders(dice)) {
    for (const end of walk(position, order)) {
      best = Math.max(best, worth(end, order));
      if (end.play.length === order.length) return best;
    }
  }
  return best;
}

const isWhole = (end: Position, order: readonly number[], best: number) =>
  worth(end, order) === best || rearmost(end) === OFF;

/** One legal play for each position that a roll can lead to. A seat that cannot move has the empty play. */
export function legalPlays(board: Board, seat: Seat, dice: Dice): Play[] {
  const position = start(board, seat);
  const best = bestWorth(position, dice);
  const plays = new Map<string, Play>();
  for (const order of orders(dice)) {
    for (const end of walk(position, order)) if (isWhole(end, order, best)) plays.set(nameOf(end), end.play);
  }
  return [...plays.values()];
}

/** Names the position that a play leads to, or returns nothing if the play is not legal. */
export function positionAfter(board: Board, seat: Seat, dice: Dice, play: Play): string | undefined {
  const position = start(board, seat);
  const best = bestWorth(position, dice);
  for (const order of orders(dice)) {
    let end: Position | undefined = position;
    for (const [at, [from, to]] of play.entries()) {
      const die = order[at];
      end = end && die && to === Math.max(from - die, OFF) ? step(end, from, die) : undefined;
    }
    if (end && isWhole(end, order, best)) return nameOf(end);
  }
  return undefined;
}
