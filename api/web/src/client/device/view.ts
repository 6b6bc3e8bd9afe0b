// What a device checks of each entry that it is shown: section 8 of docs/protocol.md.

import { type Beacons, roundTime } from "../../beacon.js";
import { SCHEME } from "../../draw.js";
import type { Entry, Play, Seal, Seat, Step } from "../../entry.js";
import { Fault } from "../../fault.js";
import { Game } from "../../game.js";
import type { Command } from "../command.js";
import { legalPlays, positionAfter } from "../plays.js";
import { holds, type State, stateOf } from "../state.js";
import { mismatch, type Terms } from "../terms.js";
import { Finding, type FindingKind, Gap } from "./finding.js";
import type { Key } from "./key.js";

/** What a player sits down with. */
export interface Place {
  readonly terms: Terms;
  readonly seat: Seat;
  readonly key: Key | undefined;
  readonly beacons: Beacons;
}

/** One thing that a device has lived through. `held` is the Unix millisecond at which an entry came. */
export type Note =
  | { readonly entry: Entry; readonly held: number }
  | { readonly sent: Command }
  | { readonly alarm: Pick<Finding, "kind" | "entry" | "detail"> };

/** One seat's view of a game: all that it was shown, gave and found. The same notes give the same view. */
export class View {
  game: Game | undefined;
  alarm: Finding | undefined;
  readonly findings: Finding[] = [];
  /** The notes that are yet to be saved. */
  readonly unsaved: Note[] = [];
  readonly #sent = new Map<string, Command>();

  constructor(readonly place: Place) {}

  get state(): State {
    const state = stateOf(this.game);
    return this.gaveValue ? { ...state, mayDouble: false } : state;
  }

  /** Whether the server may know the next roll, for a value that has left. */
  get gaveValue(): boolean {
    const { game } = this;
    return !!game && SCHEME[game.seal.scheme].perRoll && !!this.sent("contribution", game.n);
  }

  /** Whether this seat has sent a double that has yet to be logged. */
  doubleIsOut({ mayDouble, seat, n }: State): boolean {
    return mayDouble && seat === this.place.seat && !!this.sent("cube", n);
  }

  sent<Kind extends Command["kind"]>(kind: Kind, n: number): (Command & { kind: Kind }) | undefined {
    return this.#sent.get(`${kind} ${n}`) as (Command & { kind: Kind }) | undefined;
  }

  send(command: Command): void {
    this.#sent.set(`${command.kind} ${command.n}`, command);
    this.unsaved.push({ sent: command });
  }

  find(kind: FindingKind, entry: number, detail: string): void {
    if (this.alarm) return;
    const finding = new Finding(kind, entry, detail);
    this.findings.push(finding);
    if (!finding.isAlarm) return;
    this.alarm = finding;
    this.unsaved.push({ alarm: { kind, entry, detail } });
  }

  /** Names the position that a play of the move that is due leads to, if that play is legal. */
  positionAfter(play: Play): string | undefined {
    const { board, seat, dice } = this.state;
    return dice && seat !== undefined ? positionAfter(board, seat, dice, play) : undefined;
  }

  /** Adds an entry unless it is known, or raises an alarm. */
  async take(entry: Entry, held: number): Promise<void> {
    if (this.alarm || holds(this.game, entry)) return;
    try {
      if (entry.kind === "seal") this.#takeSeal(entry);
      else await this.#takeStep(entry, held);
      this.unsaved.push({ entry, held });
    } catch (error) {
      if (error instanceof Finding) this.find(error.kind, error.entry, error.detail);
      else if (error instanceof Fault) this.find("alarm/fault", error.entry ?? entry.i, error.message);
      else throw error;
    }
  }

  #takeSeal(seal: Seal): void {
    const { terms, seat, key, beacons } = this.place;
    const id = this.game?.seal.i;
    if (id === seal.i)
      throw new Finding(
        "alarm/rewritten",
        id,
        "the seal, with its commitment, came again with other content",
      );
    if (id !== undefined)
      throw new Finding("alarm/second-seal", seal.i, `this game was sealed as entry ${id}, and now again`);
    if (seal.house === seat)
      throw new Finding("alarm/terms", seal.i, "the seal names this player's seat as the house");
    const differs = mismatch(terms, seal);
    if (differs) throw new Finding("alarm/terms", seal.i, differs);
    if ((seal.keys?.[seat] ?? "") !== (key?.publicKey ?? ""))
      throw new Finding("alarm/terms", seal.i, `the seal's key for seat ${seat} is not this device's`);
    this.game = new Game(seal, beacons);
  }

  async #takeStep(entry: Entry, held: number): Promise<void> {
    const { game, gaveValue, state } = this;
    const { i } = entry;
    const what = `the ${entry.kind} in entry ${i}`;
    if (!("game" in entry) || (game && entry.game !== game.seal.i))
      throw new Error(`${what} is not of this game`);
    if (!game) throw new Gap(`${what} came before the seal`);
    const { newest } = game;
    if (i <= newest.i || entry.last !== newest.hash) {
      if (i > newest.i && game.entries.every(({ hash }) => hash !== entry.last))
        throw new Gap(`entries between ${newest.i} and ${i} are missing`);
      throw new Finding("alarm/rewritten", i, `${what} takes back what was shown up to entry ${newest.i}`);
    }
    if (entry.kind === "cube" && gaveValue)
      throw new Finding("alarm/after-value", i, `a ${entry.action} came after the value for roll ${game.n}`);
    if (!this.#isOwnChoice(entry, state))
      throw new Finding("alarm/forged", i, `${what} is not one that this device sent`);
    if (entry.kind === "move" && state.next === "move" && !this.positionAfter(entry.play))
      throw new Fault("rules", i, `it is no legal play of ${state.dice?.join("-")}`);
    await game.apply(entry);
    this.#notice(entry, held, state, gaveValue);
  }

  /** Whether an entry that speaks for this seat is what the player chose. */
  #isOwnChoice(entry: Step, { board, dice }: State): boolean {
    const { seat } = this.place;
    if (!("seat" in entry) || entry.seat !== seat || entry.kind === "roll") return true;
    if (entry.kind === "cube") return this.sent("cube", entry.n)?.action === entry.action;
    if (entry.kind === "contribution")
      return entry.by === "server" || this.sent("contribution", entry.n)?.value === entry.value;
    const sent = this.sent("move", entry.n);
    if (sent) return this.positionAfter(sent.play) === this.positionAfter(entry.play);
    // Servers play a forced move for the player, who loses no choice by it.
    return !dice || legalPlays(board, seat, dice).length === 1;
  }

  /** Tells the player what is odd about an entry that is valid. */
  #notice(entry: Step, held: number, before: State, gaveValue: boolean): void {
    const { seat, beacons } = this.place;
    const { i, kind } = entry;
    const { n } = before;
    if (kind === "contribution" && entry.by && entry.seat === seat && this.sent(kind, n))
      this.find(
        "notice/replaced",
        i,
        `the server made the value for roll ${n}, although this device sent one`,
      );
    if (kind === "contribution" && entry.round !== undefined) {
      const late = held - roundTime(beacons.chain, entry.round);
      if (late >= 0)
        this.find(
          "notice/late",
          i,
          `round ${entry.round} was not seen in time: it had been out for ${late} ms`,
        );
    }
    if ((kind === "contribution" || kind === "roll") && this.doubleIsOut(before))
      this.find("notice/lost-double", i, `roll ${n} went ahead without the double that this device sent`);
    if (kind === "lapse")
      this.find("notice/withheld", i, "the game has lapsed: the server has not shown its seed");
    if (kind === "reveal" && (gaveValue || (before.next === "roll" && entry.end === "abort")))
      this.find(
        "notice/unrolled",
        i,
        `the game ended by ${entry.end} in place of roll ${n}, which could be known`,
      );
  }
}
