import type { Entry } from "../../entry.js";
import { Fault } from "../../fault.js";
import { isObject } from "../../json.js";
import { readEntries } from "../command.js";
import type { Connection } from "./connection.js";
import { Setback, Unanswered } from "./errors.js";

const LONGEST_WAIT = 15_000;
/** Spares a ledger that is stopping, which answers at once and with nothing. */
const SHORTEST_WAIT = 50;

/** What a ledger answers for some entries of the log, or of a game. */
export interface Page {
  readonly entries: readonly Entry[];
  /** Whether the game is revealed. */
  readonly over: boolean;
}

export const gamePath = (game: number, after: number): string => `/v1/games/${game}?after=${after}`;

export function readPage(connection: Connection, path: string, signal?: AbortSignal): Promise<Page> {
  return connection.retry(async () => {
    const page = await connection.get(path, signal);
    if (!isObject(page) || !Array.isArray(page.entries)) throw new Setback(`${path} gave no list of entries`);
    return { entries: await readEntries(page.entries), over: page.end !== undefined };
  }, signal);
}

/** Lets the ledger wait a while for an entry. */
export async function awaitPage(connection: Connection, path: string, signal?: AbortSignal): Promise<Page> {
  const wait = Math.min(connection.timeout, LONGEST_WAIT);
  const page = await readPage(connection, `${path}&wait=${wait}ms`, signal);
  if (page.entries.length === 0 && !page.over) await connection.pause(SHORTEST_WAIT, signal);
  return page;
}

/** The whole log, or one game. */
export interface Feed {
  path(after: number): string;
  /** Whether an entry comes right after the one before it, or rightly comes first. */
  follows(entry: Entry, before: Entry | undefined): boolean;
}

/** Asks again and again for what comes after the newest entry that it has. */
export async function* follow(
  connection: Connection,
  { path, follows }: Feed,
  after: number,
  signal?: AbortSignal,
): AsyncGenerator<Entry, void> {
  let newest: Entry | undefined;
  for (let over = false; !over; ) {
    const page = await awaitPage(connection, path(newest?.i ?? after), signal).catch(async (error) => {
      if (!(error instanceof Unanswered)) throw error;
      await connection.pause(Math.min(connection.timeout, LONGEST_WAIT), signal);
      return { entries: [], over: false };
    });
    for (const entry of page.entries) {
      if (!follows(entry, newest))
        throw new Fault("chain", entry.i, `it does not follow entry ${newest?.i ?? after}`);
      newest = entry;
      yield entry;
    }
    over = page.over;
  }
}
