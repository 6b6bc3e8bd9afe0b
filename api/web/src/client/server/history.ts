import type { Hex } from "../../bytes.js";
import type { Chain, Entry } from "../../entry.js";
import { Game } from "../../game.js";
import type { Fields } from "../../json.js";
import { holds } from "../state.js";
import type { Connection } from "./connection.js";
import { Refusal, Unanswered } from "./errors.js";
import { awaitPage, gamePath, readPage } from "./feed.js";
import type { Queue } from "./queue.js";
import type { Rounds } from "./rounds.js";

/** What all games of one client share. */
export interface Ledger {
  readonly chain: Chain;
  readonly connection: Connection;
  readonly queue: Queue;
  readonly rounds: Rounds;
}

/** The refusals which may mean that the log knows more. */
const BEHIND = ["order", "conflict", "orphan", "commitment"];

/** Beacons are slow to check, and are left to the ledger, which has, and to the devices, which will. */
export const openGame = (seal: Entry, chain: Chain): Game =>
  new Game(seal, { chain, verify: async () => true });

/** Keeps one game in step with the log. Its calls must not overlap. */
export class History {
  readonly game: Game;
  readonly #ledger: Ledger;
  #unsure = false;

  constructor(ledger: Ledger, seal: Entry) {
    this.#ledger = ledger;
    this.game = openGame(seal, ledger.chain);
  }

  /** Whether a command went unanswered, so that the log may have more. */
  get unsure(): boolean {
    return this.#unsure;
  }

  /** Has a command logged, and returns once the game has its entry. */
  async log(command: Fields): Promise<Entry> {
    const { game } = this;
    const entries = await this.#ledger.queue.send({ ...command, game: game.seal.i }).catch(async (error) => {
      if (!(error instanceof Refusal)) this.#unsure = true;
      else if (BEHIND.includes(error.code)) await this.sync().catch(() => (this.#unsure = true));
      throw error;
    });
    const entry = entries.at(-1);
    if (entry && !(await this.absorb(entries))) await this.#awaitUntil(() => game.newest.i >= entry.i);
    if (entry && holds(game, entry)) return entry;
    throw new Error(
      `game ${game.seal.i}: the ledger answered with entry ${entry?.i}, which is not in the game`,
    );
  }

  /** Fetches the entries that the game lacks. */
  async sync(read = readPage): Promise<void> {
    const { seal, newest } = this.game;
    const { entries } = await read(this.#ledger.connection, gamePath(seal.i, newest.i));
    if (!(await this.absorb(entries))) {
      throw new Error(
        `game ${seal.i}: the ledger's entries do not go on from entry ${newest.i}; was its log restored from an older copy?`,
      );
    }
    this.#unsure = false;
  }

  /** Adds the entries that are new. Returns false if it stopped at a gap. */
  async absorb(entries: readonly Entry[]): Promise<boolean> {
    for (const entry of entries) {
      if (entry.i <= this.game.newest.i) continue;
      if (!("last" in entry) || entry.last !== this.game.newest.hash) return false;
      await this.game.apply(entry);
    }
    return true;
  }

  /** Returns the signature of the round that the draw has named, or nothing if the game ends before it. */
  awaitRound(round: number): Promise<Hex | undefined> {
    const { draw } = this.game;
    return this.#ledger.rounds.signature(round, async () => {
      await this.#awaitUntil(() => draw.anchor !== undefined || this.game.lapse !== undefined);
      return draw.anchor?.signature;
    });
  }

  /** Waits at the ledger for more entries until done, or until the game is over. */
  async #awaitUntil(done: () => boolean): Promise<void> {
    const { connection } = this.#ledger;
    const deadline = performance.now() + connection.patience;
    while (!done() && !this.game.reveal) {
      if (performance.now() > deadline)
        throw new Unanswered(
          `game ${this.game.seal.i}: its next entry did not come in ${connection.patience} ms`,
        );
      await this.sync(awaitPage).catch((error) => {
        // The process that was asked may be behind the writer.
        if (error instanceof Refusal && error.code === "unknown-game") return connection.pause(100);
        throw error;
      });
    }
  }
}
