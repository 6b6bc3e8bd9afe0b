import assert from "node:assert/strict";
import { test } from "node:test";
import { Game, openLog, parseRecord, readEntry } from "../src/index.js";
import { conformance } from "./conformance.js";

async function load(name: string) {
  const record = parseRecord(conformance(`${name}/record.json`));
  const { beacons } = await openLog(await readEntry(record.genesis));
  const [seal, ...steps] = await Promise.all(record.entries.map(readEntry));
  assert.ok(seal);
  return { game: new Game(seal, beacons), steps };
}

const snapshot = ({ entries, draws, n, turn, unplayed, table, state, awaited }: Game) =>
  JSON.stringify([entries.length, draws.length, draws.at(-1), n, turn, unplayed, table, state, awaited]);

test("an entry that is refused leaves the game as it was", async () => {
  const { game, steps } = await load("backgammon-live");
  const zeros = "00".repeat(32);
  for (const entry of steps) {
    const before = snapshot(game);
    const spoiled = {
      contribution: { value: zeros },
      roll: { next: game.seal.commitment },
      move: { play: [[1, 24]] },
      reveal: { points: 65_535 },
    }[entry.kind as string];
    await assert.rejects(game.apply({ ...entry, ...(spoiled ?? { last: zeros }) } as typeof entry), {
      name: "Fault",
    });
    assert.equal(snapshot(game), before);
    await game.apply(entry);
  }
  assert.equal(game.reveal?.end, "bearoff");
});

test("calls that overlap are taken in order", async () => {
  const { game, steps } = await load("live-signed");
  await Promise.all(steps.map((entry) => game.apply(entry)));
  assert.deepEqual(game.entries.slice(1), steps);
});
