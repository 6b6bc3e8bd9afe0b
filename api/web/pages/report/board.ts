// A position as a picture, from White's side: White's home board is at the bottom right.

import { type Move, other, type Seat } from "../../src/entry.js";
import { BAR, OFF, type Table } from "../../src/table.js";
import { svg } from "../dom.js";

/** The width of a point, and of a checker with its margin. */
const UNIT = 40;
const EDGE = 22;
const HEIGHT = 11 * UNIT + 2 * EDGE;
const LEFT = 10;
const WIDTH = LEFT + 14 * UNIT + 2 * LEFT;
const BAR_X = LEFT + 6.5 * UNIT;
const TRAY_X = WIDTH - LEFT - UNIT / 2;
/** A taller stack shows its count. */
const STACK = 5;

/** Where a stack starts, and whether it grows down (1) or up (-1). */
interface Place {
  readonly x: number;
  readonly y: number;
  readonly way: 1 | -1;
}

const atEdge = (x: number, top: boolean): Place => ({ x, y: top ? EDGE : HEIGHT - EDGE, way: top ? 1 : -1 });

function placeOf(seat: Seat, point: number): Place {
  if (point === OFF) return atEdge(TRAY_X, seat === 1);
  if (point === BAR)
    return { x: BAR_X, y: HEIGHT / 2 + (seat === 0 ? -0.6 : 0.6) * UNIT, way: seat === 0 ? -1 : 1 };
  const white = seat === 0 ? point : BAR - point;
  const column = white > 12 ? white - 13 : 12 - white;
  return atEdge(LEFT + (column + (column < 6 ? 0.5 : 1.5)) * UNIT, white > 12);
}

const label = (x: number, y: number, text: number, kind: string) =>
  svg("text", { x, y, class: kind }, String(text));

/** A point and its number, which counts from the side of the seat that moves. */
function drawPoint(point: number, viewer: Seat): SVGElement[] {
  const { x, y, way } = placeOf(0, point);
  const points = `${x - UNIT / 2},${y} ${x + UNIT / 2},${y} ${x},${y + way * 4.7 * UNIT}`;
  return [
    svg("polygon", { points, class: point % 2 ? "odd" : "even" }),
    label(x, y - (way * EDGE) / 2, viewer === 0 ? point : BAR - point, "number"),
  ];
}

function drawStack(seat: Seat, point: number, count: number, arrived: number): SVGElement[] {
  const { x, y, way } = placeOf(seat, point);
  const kind = `seat${seat}`;
  if (point === OFF) {
    const slab = (k: number) => ({
      x: x - 18,
      y: y + way * (k + 0.5) * 12 - 5,
      width: 36,
      height: 10,
      rx: 3,
      class: kind,
    });
    return Array.from({ length: count }, (_, k) => svg("rect", slab(k)));
  }
  const shown = Math.min(count, point === BAR ? 3 : STACK);
  return Array.from({ length: shown }, (_, k) => {
    const cy = y + way * (k + 0.5) * UNIT;
    const counted = count > shown && k === shown - 1;
    return [
      svg("circle", { cx: x, cy, r: UNIT / 2 - 1.5, class: kind }),
      ...(counted ? [label(x, cy, count, `count on${seat}`)] : []),
      ...(!counted && k >= shown - arrived ? [svg("circle", { cx: x, cy, r: 5, class: "arrived" })] : []),
    ];
  }).flat();
}

function drawCube({ cube, owner, doubler }: Table): SVGElement[] {
  const holder = doubler === undefined ? owner : other(doubler);
  const y = holder === undefined ? HEIGHT / 2 : holder === 0 ? HEIGHT - EDGE - UNIT / 2 : EDGE + UNIT / 2;
  return [
    svg("rect", { x: BAR_X - 17, y: y - 17, width: 34, height: 34, rx: 6, class: "cube" }),
    label(BAR_X, y, doubler === undefined ? cube : 2 * cube, cube > 32 ? "count small" : "count"),
  ];
}

/** Draws a table, with a dot on each checker that `move` has just brought. */
export function drawBoard(table: Table, move: Move | undefined, description: string): SVGElement {
  const felt = (x: number, units: number) =>
    svg("rect", { x, y: EDGE, width: units * UNIT, height: HEIGHT - 2 * EDGE, class: "felt" });
  const arrived = (seat: Seat, point: number) =>
    seat === move?.seat
      ? move.play.reduce((sum, [from, to]) => sum + +(to === point) - +(from === point), 0)
      : 0;
  return svg(
    "svg",
    { class: "board", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 12, class: "frame" }),
    felt(LEFT, 6),
    felt(LEFT + 7 * UNIT, 6),
    felt(TRAY_X - UNIT / 2, 1),
    ...Array.from({ length: 24 }, (_, k) => drawPoint(k + 1, move?.seat ?? 0)).flat(),
    ...drawCube(table),
    ...([0, 1] as const).flatMap((seat) =>
      table.board[seat].flatMap((count, point) => drawStack(seat, point, count, arrived(seat, point))),
    ),
  );
}
