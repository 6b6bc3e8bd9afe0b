import type { Hex } from "../../bytes.js";
import { commit } from "../../dice.js";
import type { BySeat, Entry, Genesis } from "../../entry.js";
import { isObject } from "../../json.js";
import { readEntries } from "../command.js";
import { inFull, type Terms } from "../terms.js";
import { Connection, type ConnectionConfig } from "./connection.js";
import type { Seeds } from "./custody.js";
import { Refusal, Setback } from "./errors.js";
import { follow, gamePath, readPage } from "./feed.js";
import { Game } from "./game.js";
import { History, type Ledger } from "./history.js";
import { Queue } from "./queue.js";
import { Rounds } from "./rounds.js";
import type { Secret } from "./secret.js";

/** Most servers need only `urls` and `token`. */
export interface Config extends ConnectionConfig {
  /** Lets this server hold the seeds of games in `server` custody. */
  readonly secret?: Secret;
}

/** All that opens a game. */
export interface SealRequest extends Terms {
  /** The site's names for the players. The log gets pseudonyms. */
  readonly players: BySeat<string>;
  /** The public keys of the players' devices, with `""` for a seat that does not sign. */
  readonly keys?: BySeat<Hex>;
  /** Up to four public labels for each seat, by which statistics compare cohorts. */
  readonly tags?: BySeat<readonly string[]>;
  /** The seconds of silence after which the ledger closes the game: an hour, or 30 days in `correspondence`. */
  readonly ttl?: number;
}

/** Short, so that a wrong address is reported at once. */
const CONNECT_PATIENCE = 2000;

/** One game server's connection to a ledger. It is fastest when all games share it. */
export class Client {
  readonly #ledger: Ledger;
  readonly #server: string | undefined;
  readonly #secret: Secret | undefined;

  private constructor(
    /** Entry 0 of the log. */
    readonly genesis: Genesis,
    connection: Connection,
    server: string | undefined,
    secret: Secret | undefined,
  ) {
    this.#ledger = { chain: genesis.beacon, connection, queue: new Queue(connection), rounds: new Rounds() };
    this.#server = server;
    this.#secret = secret;
  }

  /** Connects to a ledger and reads its genesis. */
  static async connect(config: Config): Promise<Client> {
    const token = config.token?.trim();
    const server = token?.match(/^rb_([\w:-]+)\.[!-~]+$/)?.[1];
    if (token && !server)
      throw new Error(
        'a token looks like rb_NAME.SECRET, and this one does not; use what "rollbook token add" printed',
      );
    const connection = new Connection({ ...config, token });
    try {
      // One try is not enough for the first of several addresses to time out and the next to answer.
      const patience = CONNECT_PATIENCE + (config.urls.length - 1) * 2 * connection.timeout;
      const first = await connection.retry(() => connection.get("/v1/genesis"), undefined, patience);
      const [genesis] = await readEntries([first]);
      if (genesis?.kind !== "genesis") throw new Error(`its first entry is a ${genesis?.kind}`);
      return new Client(genesis, connection, server, config.secret);
    } catch (cause) {
      throw new Error(`found no ledger; check its address and that it runs: ${cause}`, { cause });
    }
  }

  /** Ends the calls and feeds in progress. Open games stay open. */
  close(): void {
    this.#ledger.connection.close();
  }

  /** Opens a game. Sealing it again returns the same game as it was at its seal; `sync` brings in the rest. */
  async seal(request: SealRequest): Promise<Game> {
    const { custody, ...command } = { ...request, ...inFull(request) };
    if (custody !== "ledger" && custody !== "server")
      throw new Refusal("invalid", "custody: expected ledger or server");
    const commitment = custody === "server" ? await commit(await this.#seedsOf(request)(1)) : undefined;
    return this.#open(await this.#ledger.queue.send({ ...command, kind: "seal", commitment }));
  }

  /** Takes up a game where the log has it, as after a restart of the game server. */
  async resume(id: number): Promise<Game> {
    return this.#open((await readPage(this.#ledger.connection, gamePath(id, 0))).entries);
  }

  /** The name under which the log knows a player. The match counts only if the server has fresh pseudonyms for each. */
  pseudonym(player: string, match?: string): Promise<string> {
    const { connection } = this.#ledger;
    return connection.retry(async () => {
      const answer = await connection.post("/v1/pseudonyms", JSON.stringify({ player, match }));
      if (isObject(answer) && typeof answer.pseudonym === "string") return answer.pseudonym;
      throw new Setback("the answer has no pseudonym");
    });
  }

  /** The text of a game's record: the file that proves it with no network. */
  async record(game: number): Promise<string> {
    const { connection } = this.#ledger;
    return JSON.stringify(await connection.retry(() => connection.get(`/v1/games/${game}/record`)));
  }

  /**
   * Yields every entry of the log from an index on, and then new ones as they come. It outlasts lost
   * connections and restarts with no gap and no repeat, and checks that each entry follows the last.
   */
  follow(from = 0, signal?: AbortSignal): AsyncGenerator<Entry, void> {
    const path = (after: number) => `/v1/entries?from=${after + 1}&limit=500`;
    const follows = (entry: Entry, before?: Entry) =>
      before ? entry.prev === before.hash : entry.i === from;
    return follow(this.#ledger.connection, { path, follows }, from - 1, signal);
  }

  /** Is {@link follow} for one game's entries past an index. It ends after the reveal. */
  followGame(game: number, after = 0, signal?: AbortSignal): AsyncGenerator<Entry, void> {
    const path = (after: number) => gamePath(game, after);
    const follows = (entry: Entry, before?: Entry) =>
      before ? "last" in entry && entry.last === before.hash : entry.i > after;
    return follow(this.#ledger.connection, { path, follows }, after, signal);
  }

  #seedsOf({ match, number }: Terms): Seeds {
    const [secret, server] = [this.#secret, this.#server];
    if (!secret || !server)
      throw new Error("server custody needs a secret and a token in the client's config");
    return (n) => secret.seed(this.genesis.hash, server, match, number, n);
  }

  async #open([first, ...steps]: readonly Entry[]): Promise<Game> {
    if (first === undefined) throw new Error("the ledger gave no seal");
    const history = new History(this.#ledger, first);
    const { seal } = history.game;
    const seeds = seal.custody === "server" ? this.#seedsOf(seal) : undefined;
    if (seeds && (await commit(await seeds(1))) !== seal.commitment)
      throw new Error(
        `game ${seal.i} is in server custody; give the client the secret that it was sealed with`,
      );
    if (!(await history.absorb(steps))) throw new Error(`game ${seal.i}: the ledger's entries have a gap`);
    return new Game(history, this.#ledger.chain, seeds);
  }
}
