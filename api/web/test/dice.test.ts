import assert from "node:assert/strict";
import { test } from "node:test";
import { hex } from "../src/bytes.js";
import { bind, commit, fillCup } from "../src/dice.js";
import { conformance } from "./conformance.js";

for (const each of JSON.parse(conformance("dice.json").toString())) {
  test(`dice: ${each.about}`, async () => {
    const binding = bind(each);
    const { dice, blocks, used } = await (await fillCup(each.seed, binding))(each.n);
    assert.equal(await commit(each.seed), each.commitment);
    assert.equal(hex(binding), each.binding);
    assert.equal(blocks.map(hex)[0], each.block0);
    assert.deepEqual(dice, each.dice);
    assert.deepEqual(
      used.map((place) => ((blocks[0]?.[place] ?? NaN) % 6) + 1),
      each.dice,
    );
  });
}
