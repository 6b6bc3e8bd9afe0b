// The order of a game, as in section 4 of docs/protocol.md.

import { type Beacons, roundTime } from "./beacon.js";
import { type Hex, unhex } from "./bytes.js";
import { contributionMessage } from "./dice.js";
import { checkSeed, type Draw, isComplete, missingSeats, namedRound, newDraw, SCHEME } from "./draw.js";
import { verifySignature } from "./ed25519.js";
import type {
  Anchor,
  Contribution,
  CubeAction,
  Entry,
  Lapse,
  Move,
  Reveal,
  Roll,
  Seal,
  Seat,
  Step,
} from "./entry.js";
import { other } from "./entry.js";
import { Fault } from "./fault.js";
import { nonsense } from "./seal.js";
import { afterCube, afterMove, checkResult, START, type Table } from "./table.js";

type BeaconCheck = Pick<Beacons, "chain" | "verify">;

const disorder = (entry: Step, detail: string) => new Fault("order", entry.i, detail);

/** One game, fed one entry at a time. It checks everything but the legality of moves. */
export class Game {
  readonly #beacons: BeaconCheck;
  readonly #entries: (Seal | Step)[];
  readonly #draws: Draw[];
  readonly #commitments: Set<Hex>;
  #newest: Seal | Step;
  #draw: Draw;
  #n = 1;
  #turn: Seat | undefined;
  #unplayed: Roll | undefined;
  #table = START;
  #lapse: Lapse | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  readonly seal: Seal;

  /** Opens a game at its first entry. Throws a {@link Fault} unless that is a seal which makes sense. */
  constructor(seal: Entry, beacons: BeaconCheck) {
    if (seal.kind !== "seal")
      throw new Fault("orphan", seal.i, `a game starts with a seal, not a ${seal.kind}`);
    const wrong = nonsense(seal);
    if (wrong !== undefined) throw new Fault("seal", seal.i, wrong);
    this.seal = this.#newest = seal;
    this.#beacons = beacons;
    this.#entries = [seal];
    this.#turn = seal.first;
    this.#draw = newDraw(seal, seal.commitment, seal.first);
    this.#draws = [this.#draw];
    this.#commitments = new Set([seal.commitment]);
  }

  /** The entries that it has taken, the seal first. */
  get entries(): readonly (Seal | Step)[] {
    return this.#entries;
  }

  get newest(): Seal | Step {
    return this.#newest;
  }

  /** Every draw so far. The last is {@link draw}. */
  get draws(): readonly Draw[] {
    return this.#draws;
  }

  /** The draw that the next roll comes from. */
  get draw(): Draw {
    return this.#draw;
  }

  /** The number of the next roll. */
  get n(): number {
    return this.#n;
  }

  /** The seat that the next roll is for, or nobody if it is an opening roll. */
  get turn(): Seat | undefined {
    return this.#turn;
  }

  /** The roll that waits for its move. The mover is the seat that is not on {@link turn}. */
  get unplayed(): Roll | undefined {
    return this.#unplayed;
  }

  /** The board and the cube. They stay as they start under the rules `dice`. */
  get table(): Table {
    return this.#table;
  }

  get lapse(): Lapse | undefined {
    return this.#lapse;
  }

  get reveal(): Reveal | undefined {
    return this.#newest.kind === "reveal" ? this.#newest : undefined;
  }

  /** What a contribution to the draw signs: the leaf hash of the newest entry before the draw's first one. */
  get state(): Hex {
    return this.#draw.contributions[0]?.last ?? this.#newest.hash;
  }

  /** The seats that may contribute at this moment. */
  get awaited(): readonly Seat[] {
    const halted = this.reveal || this.#lapse || this.#table.decision || this.#waitsFor();
    return halted ? [] : missingSeats(this.#draw);
  }

  /**
   * Takes the game's next entry, or rejects with a {@link Fault} and stays as it was. A roll is checked
   * as soon as its seed is shown. Calls that overlap are taken in the order in which they were made.
   */
  apply(entry: Entry): Promise<void> {
    const applied = this.#queue.then(() => this.#apply(entry));
    this.#queue = applied.catch(() => {});
    return applied;
  }

  async #apply(entry: Entry): Promise<void> {
    const { i } = entry;
    const newest = this.#newest;
    if (!("game" in entry) || entry.game !== this.seal.i)
      throw new Fault("orphan", i, `it is not of game ${this.seal.i}`);
    if (this.reveal) throw new Fault("orphan", i, "it comes after the game's reveal");
    if (entry.last !== newest.hash)
      throw new Fault("link", i, `its last is not the leaf hash of entry ${newest.i}`);
    if (i <= newest.i || entry.t < newest.t)
      throw new Fault("chain", i, `its i or t falls behind entry ${newest.i}`);
    if (this.#lapse && entry.kind !== "reveal") throw disorder(entry, "only a reveal may follow a lapse");
    if ("n" in entry) {
      if (this.#table.decision) throw disorder(entry, `a ${entry.kind} in a game that is decided`);
      const n = entry.kind === "move" ? this.#n - 1 : this.#n;
      if (entry.n !== n) throw disorder(entry, `its n is ${entry.n}, not ${n}`);
    }
    // Each of these changes the game only once nothing more can fail.
    if (entry.kind === "contribution") await this.#contribute(entry);
    else if (entry.kind === "anchor") await this.#anchor(entry);
    else if (entry.kind === "roll") await this.#roll(entry);
    else if (entry.kind === "move") this.#move(entry);
    else if (entry.kind === "cube") this.#cube(entry);
    else if (entry.kind === "reveal") await this.#reveal(entry);
    else this.#lapse = this.#afterSilence(entry);
    this.#entries.push(entry);
    this.#newest = entry;
  }

  /** What must come before any contribution or roll. */
  #waitsFor(): string | undefined {
    if (this.#unplayed) return `the move of roll ${this.#unplayed.n}`;
    return this.#table.doubler === undefined ? undefined : "the answer to a double";
  }

  async #contribute(entry: Contribution): Promise<void> {
    const { i, seat, value, sig, round } = entry;
    const scheme = SCHEME[this.seal.scheme];
    const awaited = this.awaited;
    if (!awaited.includes(seat)) throw disorder(entry, `no value of seat ${seat} is due`);
    if (value.length < 2 * scheme.leastValue)
      throw disorder(entry, `its value is under ${scheme.leastValue} bytes`);
    const anchored = scheme.anchored || [...this.#draw.contributions, entry].some((given) => given.by);
    const names = anchored && awaited.length === 1;
    if (names !== (round !== undefined)) throw disorder(entry, `it must ${names ? "" : "not "}name a round`);
    if (round !== undefined && roundTime(this.#beacons.chain, round) <= entry.t) {
      throw new Fault("round", i, `round ${round} was due already when it was named`);
    }
    const key = entry.by ? "" : (this.seal.keys?.[seat] ?? "");
    if ((key === "") !== (sig === undefined))
      throw new Fault("signature", i, `it must ${key ? "" : "not "}be signed`);
    if (
      sig &&
      !(await verifySignature(unhex(key), contributionMessage(this.state, seat, value), unhex(sig)))
    ) {
      throw new Fault("signature", i, `its sig is not seat ${seat}'s for this value and state`);
    }
    this.#draw.contributions.push(entry);
  }

  async #anchor(entry: Anchor): Promise<void> {
    const { i, round } = entry;
    const named = namedRound(this.#draw);
    if (named === undefined || this.#draw.anchor) throw disorder(entry, "no anchor is due");
    if (round !== named) throw new Fault("round", i, `it is of round ${round}, but round ${named} was named`);
    if (entry.t < roundTime(this.#beacons.chain, round))
      throw new Fault("round", i, "it is dated before its round");
    if (!(await this.#beacons.verify(entry)))
      throw new Fault("beacon", i, `it is not the chain's round ${round}`);
    this.#draw.anchor = entry;
  }

  async #roll(entry: Roll): Promise<void> {
    const { n, seed, next } = entry;
    const { perRoll } = SCHEME[this.seal.scheme];
    const draw = this.#draw;
    const due = this.#waitsFor() ?? (isComplete(draw) ? undefined : "its draw is complete");
    if (due) throw disorder(entry, `roll ${n} comes before ${due}`);
    if (entry.seat !== this.#turn) {
      throw disorder(
        entry,
        `roll ${n} is ${this.#turn === undefined ? "an opening roll" : `seat ${this.#turn}'s`}`,
      );
    }
    if (perRoll !== (seed !== undefined) || perRoll !== (next !== undefined)) {
      throw disorder(
        entry,
        `a roll under ${this.seal.scheme} has ${perRoll ? "a seed and a next" : "no seed or next"}`,
      );
    }
    if (seed === undefined || next === undefined) return this.#passTurn(entry);

    await checkSeed(this.seal, draw, entry.i, seed, [entry]);
    if (this.#commitments.has(next))
      throw new Fault("reuse", entry.i, "its next was used before in this game");
    this.#passTurn(entry);
    draw.seed = seed;
    this.#commitments.add(next);
    this.#draw = newDraw(this.seal, next, this.#turn);
    this.#draws.push(this.#draw);
  }

  #passTurn(roll: Roll): void {
    this.#draw.rolls.push(roll);
    this.#n++;
    const [first, second] = roll.dice;
    if (roll.seat === undefined && first === second) return;
    const seat = roll.seat ?? (first > second ? 0 : 1);
    const played = roll.seat !== undefined || !this.seal.options?.includes("reroll");
    this.#turn = played ? other(seat) : seat;
    if (played && this.seal.rules === "backgammon") this.#unplayed = roll;
  }

  #move(entry: Move): void {
    if (!this.#unplayed || entry.seat === this.#turn)
      throw disorder(entry, `no move of seat ${entry.seat} is due`);
    this.#table = afterMove(this.#table, this.seal, entry);
    this.#unplayed = undefined;
  }

  #cube(entry: CubeAction): void {
    const { doubler } = this.#table;
    const actor = doubler === undefined ? this.#turn : other(doubler);
    const drawing = SCHEME[this.seal.scheme].perRoll && this.#draw.contributions.length > 0;
    if (this.seal.rules !== "backgammon" || this.#unplayed || drawing || entry.seat !== actor) {
      throw disorder(entry, `seat ${entry.seat} may not ${entry.action} now`);
    }
    this.#table = afterCube(this.#table, this.seal, entry);
  }

  async #reveal(entry: Reveal): Promise<void> {
    const { end, seed } = entry;
    const won = end !== "tie" && end !== "abort" && end !== "expired";
    if (won !== (entry.winner !== undefined) || won !== (entry.points !== undefined)) {
      throw disorder(entry, `the end ${end} has ${won ? "a winner and points" : "no winner and no points"}`);
    }
    if (end === "expired") this.#afterSilence(entry);
    await checkSeed(this.seal, this.#draw, entry.i, seed, this.#draw.rolls);
    if (this.seal.rules === "backgammon") checkResult(this.#table, entry);
    this.#draw.seed = seed;
  }

  /** Returns an entry that closes a silent game, if the silence was long enough. */
  #afterSilence<Closing extends Step>(entry: Closing): Closing {
    const { ttl } = this.seal;
    if (entry.t - this.#newest.t < ttl * 1000)
      throw disorder(entry, `it closes the game before its ttl of ${ttl} s`);
    return entry;
  }
}
