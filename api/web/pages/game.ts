// The script of /games/{id}. Of the server's answers it believes only what it can check.

import { Fault } from "../src/fault.js";
import type { Game } from "../src/game.js";
import { hasWebCrypto } from "../src/hash.js";
import { parseJson } from "../src/json.js";
import { parsePolicy } from "../src/policy.js";
import { parseRecord } from "../src/record.js";
import { readEntry } from "../src/spelling.js";
import { failed, type Result, type Trust, verify } from "../src/verify.js";
import { find } from "./dom.js";
import { feed } from "./feed.js";
import { Report } from "./report/report.js";

const page = find("#verdict", HTMLElement).dataset;
const id = Number(page.game);
const report = new Report();

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

/** The record's bytes, or nothing if the server has none to give just now. */
async function fetchRecord(): Promise<Uint8Array | undefined> {
  try {
    const answer = await fetch(`/v1/games/${id}/record`);
    return answer.ok ? new Uint8Array(await answer.arrayBuffer()) : undefined;
  } catch {
    return undefined;
  }
}

const swapped = (detail: string) => failed(new Fault("proof", undefined, detail));

/** Judges a record, which must be of this page's game, and agree with the entries that were seen before. */
async function judge(file: Uint8Array, trust: Trust, seen: Game | undefined): Promise<Result> {
  const result = await verify(parseRecord(file), trust);
  if (result.copy === undefined) return result;
  const { log, entries } = result.copy;
  if (log.genesis.key !== page.key) return swapped(`the record is of another log, ${log.genesis.key}`);
  if (entries[0].i !== id) return swapped(`the record is of game ${entries[0].i}, not of game ${id}`);
  const differing = seen?.entries.find(
    (entry, at) => at < entries.length && entry.hash !== entries[at]?.hash,
  );
  return differing ? swapped(`the record lacks entry ${differing.i} as this page saw it`) : result;
}

/**
 * Checks and shows an open game's new entries until its feed ends, and returns the last result.
 * These entries have no proof, so they never make a game `verified`: that takes its record.
 */
async function follow(result: Result, game: Game): Promise<Result> {
  let shown = result;
  for await (const messages of feed(`/v1/games/${id}/events?after=${game.newest.i}`)) {
    try {
      for (const message of messages) await game.apply(await readEntry(parseJson(message)));
      shown = { ...result, verdict: game.lapse && !game.reveal ? "withheld" : "open" };
    } catch (error) {
      if (!(error instanceof Fault || error instanceof SyntaxError)) throw error;
      const fault = error instanceof Fault ? error : new Fault("encoding", undefined, error.message);
      shown = { ...result, ...failed(fault) };
    }
    if (shown.fault || !game.reveal) await report.show(shown, true);
    if (shown.fault || game.reveal) break;
  }
  return shown;
}

/** Whether no newer record could change its result. Witnesses may yet catch up with a finished game. */
function isFinal({ verdict, doubts }: Result): boolean {
  return (
    verdict === "verified" || verdict === "failed" || (verdict === "unproven" && !doubts.includes("quorum"))
  );
}

/** Alternates between the game's record and its feed, until a record gives a final result. */
async function watch(trust: Trust): Promise<void> {
  let shown: Result | undefined;
  for (let pause = 0; ; ) {
    const file = await fetchRecord();
    const judged = file && (await judge(file, trust, shown?.game));
    if (judged?.fault) return report.show(judged);
    // A fault in the feed stands, unless a record has that fault too and so shows who signed it.
    if (shown?.fault && judged?.game?.reveal) return;
    const behind = (judged?.game?.entries.length ?? 0) < (shown?.game?.entries.length ?? 0);
    if (judged && !behind && !shown?.fault) {
      shown = judged;
      await report.show(shown, !isFinal(shown));
      if (isFinal(shown)) return;
    }

    pause = Math.min(Math.max(2 * pause, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
    if (shown === undefined) report.excuse("unreachable");
    if (shown?.game && !shown.game.reveal && !shown.fault) {
      const { game } = shown;
      const before = game.newest;
      shown = await follow(shown, game);
      if (game.newest !== before || shown.fault) pause = 0;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

async function main(): Promise<void> {
  if (!hasWebCrypto()) return report.excuse("insecure");
  const policy = page.policy ? await parsePolicy(page.policy) : undefined;
  await watch({ policy, chains: page.chains?.split(" ") });
}

main().catch((error) => report.giveUp(error));
