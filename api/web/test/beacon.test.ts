import assert from "node:assert/strict";
import { test } from "node:test";
import { type Beacon, Beacons, QUICKNET } from "../src/index.js";
import { testdata } from "./conformance.js";

const quicknet = JSON.parse(testdata("drand/quicknet.json").toString());
const published: Beacon[] = quicknet.beacons;
const { public_key: key, genesis_time: genesis, period, group_hash: group, id } = quicknet.chain;
const open = () => Beacons.open({ chain: QUICKNET, key, genesis, period, group, id });

test("quicknet's published beacons hold, and another chain's do not", async () => {
  const beacons = await open();
  await beacons.checkAhead(published);
  for (const beacon of published) assert.ok(await beacons.verify(beacon), `round ${beacon.round}`);
  for (const beacon of quicknet.other_chain)
    assert.ok(!(await beacons.verify(beacon)), `round ${beacon.round}`);
});

test("a false beacon is found wherever it stands in a batch", async () => {
  for (const wrong of [0, 2, 4]) {
    const batch = published.slice(0, 5).map((each, at) => (at === wrong ? { ...each, round: 999 } : each));
    const beacons = await open();
    await beacons.checkAhead(batch);
    for (const [at, beacon] of batch.entries()) assert.equal(await beacons.verify(beacon), at !== wrong);
  }
});
