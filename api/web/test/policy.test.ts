import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePolicy } from "../src/index.js";
import { conformance } from "./conformance.js";

const text = conformance("sealed-witnessed/policy").toString();
const [log = "", w1 = ""] = text.split("\n");

test("a policy reads the same as Windows saves it", async () => {
  assert.deepEqual(
    await parsePolicy(`\uFEFF\r\n${text.trim().replaceAll("\n", "\r\n")}`),
    await parsePolicy(text),
  );
});

test("a policy reads the same from the bytes of its file", async () => {
  const named = text.replace(/ w1(?=\s)/g, " свидетель");
  for (const file of [
    Buffer.from(named),
    Buffer.from(`\uFEFF${named}`),
    Buffer.from(`\uFEFF${named}`, "utf16le"),
  ])
    assert.deepEqual(await parsePolicy(file), await parsePolicy(named));
});

for (const [lines, why] of [
  [[log], /no quorum line/],
  [["quorum none", "quorum none"], /line 2: a second quorum/],
  [["quorum w1", w1], /line 1: no earlier line defines w1/],
  [[log, log], /line 2: another log has the same key/],
  [[w1, w1.replace("w1", "w2")], /line 2: another witness has the same key/],
  [[w1.replace("w1", "none")], /the name none is taken/],
  [[w1.replace("witness w1", "log")], /not the Ed25519 verifier key of a log/],
  [[log.replace("dice.example", "nice.example")], /not the Ed25519 verifier key/],
  [[w1, "group g 2 w1 w1"], /w1 is in a group already/],
  [[w1, "group g 0 w1"], /needs any, all, or 1 to 1/],
  [[w1, "group g 2 w1"], /needs any, all, or 1 to 1/],
  [["group g any none"], /no earlier line defines none/],
  [["quorum none # at all"], /line 1: expected/],
  [["# \0"], /a control character/],
  [["# \uFFFD", `${log} \uFFFD`, w1.replace("w1", "M\uFFFD")], /line 3: a name is not UTF-8/],
] as const) {
  test(`a policy is refused: ${why.source}`, () =>
    assert.rejects(parsePolicy(lines.join("\n")), { name: "Unreadable", message: why }));
}
