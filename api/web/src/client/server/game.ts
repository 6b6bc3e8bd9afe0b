import { hex } from "../../bytes.js";
import { namedRound } from "../../draw.js";
import { type Action, type Chain, type Entry, other, type Play, type Seat } from "../../entry.js";
import { type Fields, isObject } from "../../json.js";
import { awaits, entriesAfter, type Outcome, type State, stateOf } from "../state.js";
import { takeTurns } from "../turns.js";
import { lastSeed, rollFields, type Seeds } from "./custody.js";
import { Refusal } from "./errors.js";
import type { History } from "./history.js";

/**
 * The game server's hold on one game. It keeps the game's entries, so it knows what comes next and
 * what a device lacks. Calls that overlap take turns, and each returns the entry that it logged.
 */
export class Game {
  /** The index of the game's seal, which names the game in the log. */
  readonly id: number;
  readonly #history: History;
  readonly #chain: Chain;
  readonly #seeds: Seeds | undefined;
  readonly #inTurn = takeTurns();

  /** @internal */
  constructor(history: History, chain: Chain, seeds: Seeds | undefined) {
    this.id = history.game.seal.i;
    this.#history = history;
    this.#chain = chain;
    this.#seeds = seeds;
  }

  /** The game as of its newest entry. */
  get state(): State {
    return stateOf(this.#history.game);
  }

  /** The entries past an index, which is a table's `after`. Send them to its device as JSON. */
  entries(after = 0): Entry[] {
    return entriesAfter(this.#history.game, after);
  }

  /** Fetches the entries of another process, or the ledger's own when it closes a silent game. */
  sync(): Promise<void> {
    return this.#inTurn(() => this.#history.sync());
  }

  /**
   * Logs what the device of a seat has sent: a contribution, a move, a cube action or the wish to roll.
   * The seat must be the one that the site knows the sender by, and the command is refused if it speaks
   * for anyone else. A command that arrives twice, however late, is logged once.
   */
  async relay(seat: Seat, command: unknown): Promise<Entry> {
    if (!isObject(command) || typeof command.n !== "number")
      throw new Refusal("invalid", "expected a table's command, as an object with a kind, a game and an n");
    const { kind, n } = command;
    const forbidden = (detail: string) => new Refusal("forbidden", `game ${this.id}: ${detail}`);
    if (kind !== "contribution" && kind !== "move" && kind !== "cube" && kind !== "roll")
      throw forbidden("a player may send only a contribution, a move, a cube action or a roll");
    if (command.game !== this.id) throw forbidden(`the ${kind} is for another game`);
    if ((command.seat ?? seat) !== seat || command.by !== undefined)
      throw forbidden(`seat ${seat} may speak only for itself`);
    return this.#inTurn(() => {
      return kind === "roll" ? this.#roll(n, seat) : this.#history.log({ ...command, seat });
    });
  }

  /**
   * Logs the next roll. In an anchored draw it first waits for the drand round, so send the devices their
   * entries before calling it: they check that they learn of the round before it is out.
   */
  roll(): Promise<Entry> {
    return this.#inTurn(() => this.#roll(this.#history.game.n));
  }

  /** Logs an unsigned value that a player made without a device. */
  contribute(seat: Seat, value: Uint8Array): Promise<Entry> {
    return this.#step({ kind: "contribution", seat, value: hex(value) });
  }

  /** Has the ledger make the value of a player who is away. The log says so, and the draw is anchored. */
  away(seat: Seat): Promise<Entry> {
    return this.#step({ kind: "contribution", seat, by: "server" });
  }

  /** Logs the move that is due, as a house bot makes it: as pairs, or as text such as `24/18 13/11`. */
  move(play: Play | string): Promise<Entry> {
    return this.#step({ kind: "move", play });
  }

  /** Logs a double by the seat on turn, or the other seat's answer. */
  cube(action: Action): Promise<Entry> {
    return this.#step({ kind: "cube", action });
  }

  /** Reveals a game that play has decided, with its true result. */
  finish(): Promise<Entry> {
    return this.#reveal(undefined);
  }

  /** Reveals a game that a seat has given up for some points. */
  resign(loser: Seat, points: number): Promise<Entry> {
    return this.reveal({ end: "resign", winner: other(loser), points });
  }

  /** Ends the game with any result, such as a timeout or an abort, and shows its last seed. */
  reveal(result: Outcome): Promise<Entry> {
    return this.#reveal(result);
  }

  #step(command: Fields): Promise<Entry> {
    return this.#inTurn(() => {
      const { n, seat = 0 } = this.state;
      return this.#history.log({ n, seat, ...command });
    });
  }

  #reveal(result: Outcome | undefined): Promise<Entry> {
    return this.#inTurn(async () => {
      const history = this.#history;
      if (this.#seeds && history.unsure) await history.sync();
      const seed = this.#seeds && (await lastSeed(history.game, this.#seeds, this.#chain, result));
      return history.log({ ...result, kind: "reveal", seed });
    });
  }

  async #roll(n: number, asker?: Seat): Promise<Entry> {
    const history = this.#history;
    const { game } = history;
    const ready = () => n === game.n && ["anchor", "roll"].includes(this.state.next ?? "");
    if (n >= game.n && !ready()) await history.sync();
    if (n === game.n && asker !== undefined && game.turn === other(asker))
      throw new Refusal("forbidden", `game ${this.id}: roll ${n} is seat ${game.turn}'s to ask for`);
    const round = ready() && !game.draw.anchor ? namedRound(game.draw) : undefined;
    const signature = round === undefined ? undefined : await history.awaitRound(round);

    const logged = n < game.n && game.entries.findLast((entry) => entry.kind === "roll" && entry.n === n);
    if (logged) return logged;
    if (game.reveal) throw new Refusal("orphan", `game ${this.id}: it is revealed, and takes no roll`);
    // Refused here, so that no seed leaves before its draw is complete.
    if (!ready())
      throw new Refusal("order", `game ${this.id}: expected ${awaits(this.state)}, not roll ${n}`);
    return history.log({
      kind: "roll",
      n,
      ...(this.#seeds && (await rollFields(game, this.#seeds, signature))),
    });
  }
}
