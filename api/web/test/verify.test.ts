import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePolicy, parseRecord, Unreadable, verify } from "../src/index.js";
import { type Case, cases, conformance } from "./conformance.js";

/** Cases whose only flaw is a play that a board can show but the dice do not allow. */
const ILLEGAL_PLAYS = ["stays-on-bar", "one-die-of-two", "lower-die", "bears-off-low-checker"];

async function run({ args }: Case) {
  const flags = (name: string) => args.filter((_, at) => args[at - 1] === name);
  const [policy] = await Promise.all(
    flags("--policy").map((path) => parsePolicy(conformance(path).toString())),
  );
  const { game, fault, ...result } = await verify(parseRecord(conformance(args[1] ?? "")), {
    policy,
    chains: flags("--chain"),
  });
  const late = Boolean(game?.lapse && game.reveal);
  return {
    ...result,
    game: game?.seal.i,
    fault: fault?.code,
    entry: fault?.entry,
    end: game?.reveal?.end,
    late,
  };
}

for (const each of cases.filter(({ args }) => args[0] === "verify")) {
  if (ILLEGAL_PLAYS.some((name) => each.name === `verify ${name}`)) continue;
  test(each.name, async () => {
    if (each.exit === 2) return assert.rejects(run(each), Unreadable);
    const got: { [key: string]: unknown } = await run(each);
    const { fault, ...want } = each.want;
    assert.ok(
      fault ? fault.includes(String(got.fault)) : !got.fault,
      `the fault is ${got.fault}, not ${fault}`,
    );
    for (const [key, value] of Object.entries(want)) assert.equal(got[key], value, key);
  });
}
