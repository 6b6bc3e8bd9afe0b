// Reads records and policies from standard input, each with the outcome that it has in Go.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { parsePolicy, parseRecord, Unreadable, verify } from "../../src/index.js";

type Input = Record<"name" | "record" | "policy" | "want", string>;

async function outcome(input: Input): Promise<string> {
  try {
    const policy = await parsePolicy(Buffer.from(input.policy, "base64"));
    const record = parseRecord(Buffer.from(input.record, "base64"));
    const { verdict, fault, pinned } = await verify(record, { policy });
    const at = fault?.entry === undefined ? "" : ` at ${fault.entry}`;
    return `${fault?.code ?? verdict}${at}${pinned ? ", pinned" : ""}`;
  } catch (error) {
    if (error instanceof Unreadable) return "unreadable";
    throw error;
  }
}

for (const input of (await json(process.stdin)) as Input[]) {
  test(input.name, async () => assert.equal(await outcome(input), input.want));
}
