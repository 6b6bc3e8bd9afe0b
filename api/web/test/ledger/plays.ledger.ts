import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { legalPlays, positionAfter } from "../../src/client/plays.js";
import type { Dice, Play, Seat } from "../../src/entry.js";
import type { Board } from "../../src/table.js";

/** Turns of random games, with the Go rules' plays, and near misses as those rules judge them. */
const turns: {
  board: Board;
  seat: Seat;
  dice: Dice;
  plays: Play[];
  near: { play: Play; legal: boolean }[];
}[] = JSON.parse(readFileSync(0, "utf8"));

test("the device and the ledger agree on which plays are legal", (t) => {
  assert.ok(turns.length > 0);
  for (const { board, seat, dice, plays, near } of turns) {
    const ends = (plays: Play[]) =>
      plays.map((play) => positionAfter(board, seat, dice, play) ?? assert.fail()).sort();
    const turn = JSON.stringify({ board, seat, dice });
    assert.deepEqual(ends(legalPlays(board, seat, dice)), ends(plays.length > 0 ? plays : [[]]), turn);
    for (const { play, legal } of near)
      assert.equal(positionAfter(board, seat, dice, play) !== undefined, legal, `${play} in ${turn}`);
  }
  t.diagnostic(`${turns.length} turns`);
});
