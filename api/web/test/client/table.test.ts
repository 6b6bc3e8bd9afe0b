import assert from "node:assert/strict";
import { test } from "node:test";
import { Device, MemoryStore, type Store } from "../../src/client/device.js";
import type { Scheme } from "../../src/entry.js";
import { readEntry } from "../../src/spelling.js";

const hash = "1".repeat(64);
const stamp = { t: 0, prev: hash };

/** Returns a game's seal, and a way to sit down at it in one more tab. */
async function sealed(scheme: Scheme, store: Store = new MemoryStore()) {
  const terms = { match: "m", number: 1, scheme, first: 0 } as const;
  const device = await Device.open({ store });
  const [key, same] = await Promise.all([device.key(), device.key()]);
  assert.equal(key.publicKey, same.publicKey);
  const fields = { server: "s", rules: "backgammon", players: ["a", "b"], custody: "ledger", ttl: 60 };
  const seal = {
    i: 1,
    ...stamp,
    kind: "seal",
    ...terms,
    ...fields,
    keys: [key.publicKey, ""],
    commitment: hash,
  };
  const sit = async () => {
    const table = await device.sit(terms, 0, key);
    await table.receive([seal]);
    return table;
  };
  return { sit, link: { ...stamp, game: 1, last: (await readEntry(seal)).hash } };
}

test("tabs that are asked at once give one value, and none takes the other's for forged", async () => {
  const { sit, link } = await sealed("live");
  const [a, b, idle] = await Promise.all([sit(), sit(), sit()]);
  const [first, second] = await Promise.all([a.contribute(), b.contribute()]);
  assert.deepEqual(second, first);
  await idle.receive([{ i: 2, ...link, ...first }]);
  assert.deepEqual([idle.state.next, idle.findings], ["roll", []]);
});

test("no value leaves before it is saved, whether or not a failed save was stored", async () => {
  for (const stored of [false, true]) {
    const memory = new MemoryStore();
    let full = false;
    const { sit } = await sealed("live", {
      load: (name) => memory.load(name),
      async append(...args) {
        const added = (!full || stored) && (await memory.append(...args));
        return full ? Promise.reject(new Error("the disk is full")) : added;
      },
    });
    const table = await sit();
    full = true;
    await assert.rejects(table.contribute(), /cannot be saved/);
    await assert.rejects(table.contribute(), /cannot be saved/);
    full = false;
    assert.deepEqual(await table.contribute(), await (await sit()).contribute());
  }
});

test("a sealed game alone takes a typed value, and only one", async () => {
  const table = await (await sealed("sealed")).sit();
  await assert.rejects(table.contribute("ж".repeat(33)), /1 to 64 bytes, not 66/);
  const given = await table.contribute("luck");
  assert.equal(given.kind === "contribution" && given.value, "6c75636b");
  await assert.rejects(table.contribute("more luck"), { name: "NotDue" });
  assert.deepEqual(await table.contribute(), given);
  await assert.rejects((await (await sealed("live")).sit()).contribute("luck"), /only a sealed game/);
});

test("a gap, a stray entry and a step out of turn are errors, but no alarm", async () => {
  const { sit, link } = await sealed("live");
  const table = await sit();
  await assert.rejects(table.receive([{ i: 9, ...link, kind: "lapse", last: hash }]), { name: "Gap" });
  await assert.rejects(table.receive([{ i: 9, ...link, kind: "lapse", game: 5 }]), /not of this game/);
  await assert.rejects(table.receive([null]), { code: "encoding" });
  for (const step of [table.move([]), table.cube("double"), table.roll()])
    await assert.rejects(step, { name: "NotDue" });
  assert.equal(table.alarm, undefined);
  await table.receive([{ i: 9, ...link, t: 60_000, kind: "lapse" }]);
  assert.deepEqual(
    table.findings.map(({ kind }) => kind),
    ["notice/withheld"],
  );
});
