import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Secret } from "../../src/client/server.js";
import vector from "./seed.json" with { type: "json" };

test("a secret gives the seed that the Go client gives", async () => {
  const { secret, genesis, server, match, number, n, seed } = vector;
  assert.equal(
    await Secret.parse(`${secret.toUpperCase()}\r\n`).seed(genesis, server, match, number, n),
    seed,
  );
});

test("a secret is never printed, and a bad one is refused", () => {
  const secret = Secret.random();
  const printed = `${secret} ${JSON.stringify({ secret })} ${inspect(secret, { showHidden: true })}`;
  assert.ok(!printed.includes(secret.hex()));
  for (const text of ["", "0".repeat(64), "ab".repeat(31)])
    assert.throws(() => Secret.parse(text), /64 hex digits/);
});
