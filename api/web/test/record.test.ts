import assert from "node:assert/strict";
import { test } from "node:test";
import { parseRecord, readEntry, Unreadable, verify } from "../src/index.js";
import { conformance } from "./conformance.js";

const text = conformance("sealed/record.json").toString();

function edited(from: string, to: string): string {
  assert.ok(text.includes(from), from);
  return text.replace(from, to);
}

async function outcome(file: string | Uint8Array): Promise<string> {
  try {
    const { verdict, fault } = await verify(parseRecord(file));
    return fault?.code ?? verdict;
  } catch (error) {
    assert.ok(error instanceof Unreadable, String(error));
    return "unreadable";
  }
}

const withKey = (key: string, value: unknown) => JSON.stringify({ ...JSON.parse(text), [key]: value });

const FILES: [string, string | Uint8Array, string][] = [
  ["escapes", edited('"kind":"seal"', '"\\u006bind":"se\\u0061l"'), "verified"],
  ["another notation of a number", edited('"ttl":3600', '"ttl":3.6e3'), "verified"],
  ["UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le"), "verified"],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le").swap16(), "verified"],
  ["an unknown key, twice", edited('"format"', '"note":{"a":1,"a":"\\":"},"note":2,"format"'), "verified"],
  ["false dice that JSON.parse would drop", edited('"dice":[', '"dice":[6,6],"dice":['), "proof"],
  ["the same, with an escape", edited('"dice":[', '"d\\u0069ce":[6,6],"dice":['), "proof"],
  ["a key that objects inherit", edited('"dice":[', '"__proto__":{},"dice":['), "proof"],
  ["a null", edited('"dice":[', '"next":null,"dice":['), "proof"],
  ["no entries", withKey("entries", []), "proof"],
  ["an entry that is no object", withKey("entries", [7]), "proof"],
  ["an empty proof", withKey("proof", ""), "proof"],
  ["entries twice", edited('"entries"', '"entries":[],"entries"'), "unreadable"],
  ["no precedence", withKey("precedence", undefined), "unreadable"],
  ["another format", withKey("format", "rollbook/v2 record"), "unreadable"],
  [
    "deep nesting",
    edited('"dice":[', `"x":${"[".repeat(50_000)}${"]".repeat(50_000)},"dice":[`),
    "unreadable",
  ],
  ["nothing", "", "unreadable"],
];

for (const [name, file, want] of FILES) {
  test(`a record with ${name} is ${want}`, async () => assert.equal(await outcome(file), want));
}

test("an entry has the types and ranges of its kind", async () => {
  const [seal] = JSON.parse(text).entries;
  await readEntry({ ...seal, options: ["crawford", "reroll"], tags: [[], ["paid"]] });
  for (const change of [
    { options: [] },
    { options: ["reroll", "jacoby"] },
    { options: ["jacoby", "jacoby"] },
    { keys: ["", ""] },
    { tags: [[], []] },
    { tags: [["a", "b", "c", "d", "e"], []] },
    { match: "m\n" },
    { number: 2 ** 53 },
    { number: 1.5 },
    { house: "0" },
    { commitment: seal.commitment.toUpperCase() },
    { kind: "constructor" },
    { hash: seal.prev },
  ]) {
    await assert.rejects(readEntry({ ...seal, ...change }), { code: "encoding" }, JSON.stringify(change));
  }
});
