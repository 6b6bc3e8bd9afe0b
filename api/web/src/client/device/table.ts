import type { Action, Entry, Play } from "../../entry.js";
import type { Policy } from "../../policy.js";
import { parseRecord } from "../../record.js";
import { type Result, verify } from "../../verify.js";
import { type Command, portable, readEntries } from "../command.js";
import { entriesAfter, type State } from "../state.js";
import { takeTurns } from "../turns.js";
import type { Finding } from "./finding.js";
import { giveCube, giveMove, giveRoll, giveValue } from "./give.js";
import type { Journal } from "./journal.js";
import type { View } from "./view.js";

/**
 * One seat's view of one game, on its own device. An app shows its {@link state}, and nothing that the
 * server says besides. Calls that overlap take turns, and no command leaves before it is saved. After an
 * alarm, each call rejects with that {@link Finding}.
 */
export class Table {
  readonly #journal: Journal;
  readonly #now: () => number;
  readonly #report: ((finding: Finding, table: Table) => void) | undefined;
  readonly #inTurn = takeTurns();
  #findings: readonly Finding[];

  /** @internal */
  constructor(journal: Journal, now: () => number, report?: (finding: Finding, table: Table) => void) {
    this.#journal = journal;
    this.#now = now;
    this.#report = report;
    this.#findings = [...journal.view.findings];
  }

  /** The game as the entries that have passed their checks have it. */
  get state(): State {
    return this.#journal.view.state;
  }

  /** The index of the newest entry, or 0 before the seal. After a reconnect, ask for the entries past it. */
  get after(): number {
    return this.#journal.view.game?.newest.i ?? 0;
  }

  /** The notices so far, and the alarm if there is one. */
  get findings(): readonly Finding[] {
    return this.#findings;
  }

  get alarm(): Finding | undefined {
    return this.#findings.find(({ isAlarm }) => isAlarm);
  }

  /** The entries that the table has accepted, past an index. */
  entries(after = 0): Entry[] {
    return entriesAfter(this.#journal.view.game, after);
  }

  /**
   * Checks and saves entries that the game server has sent, as parsed JSON. It skips those that it has,
   * and rejects at a gap or an alarm. Each roll is checked as soon as its seed is shown.
   */
  async receive(entries: readonly unknown[]): Promise<void> {
    const held = this.#now();
    if (!Array.isArray(entries)) throw new TypeError("expected an array of entries; parse the JSON first");
    return this.#update(async (view) => takeAll(view, await readEntries(entries), held));
  }

  /**
   * This seat's value for the newest draw. However often it is asked, after a reload or in another tab,
   * it gives one value for one commitment. In a per-roll scheme the value tells the server the dice, so
   * call it once the player has decided not to double.
   *
   * In a `sealed` game the player may type the value. The log shows its bytes to everyone, for good.
   */
  contribute(typed?: string): Promise<Command> {
    return this.#give((view) => giveValue(view, typed));
  }

  /** This seat's move, if the play is legal. A move that was given cannot be changed. */
  move(play: Play): Promise<Command> {
    return this.#give((view) => giveMove(view, play));
  }

  /** This seat's double, or its answer to one. */
  cube(action: Action): Promise<Command> {
    return this.#give((view) => giveCube(view, action));
  }

  /** This seat's wish to roll in a `sealed` game, having decided not to double. */
  roll(): Promise<Command> {
    return this.#give(giveRoll);
  }

  /**
   * The last check: that the log has the very game that the player was shown. The record may come from
   * anywhere if the policy names the log; with no policy, fetch it from the ledger, not the game server.
   *
   * A damaged copy, or one that ends before the table does, is an error but no alarm: fetch it again.
   * A record that goes further is received like any entries.
   */
  async checkRecord(record: string | Uint8Array, policy?: Policy): Promise<Result> {
    const held = this.#now();
    const chains = [this.#journal.view.place.beacons.chain.chain];
    const result = await verify(parseRecord(record), { policy, chains });
    const { copy, fault } = result;
    if (!copy) throw new Error(`this is no true copy of a record of the log: ${fault?.message}`);
    const logged = copy.entries.map(portable);
    await this.#update(async (view) => {
      const shown = entriesAfter(view.game, 0);
      for (const [at, seen] of shown.entries()) {
        const entry = logged[at] ?? seen;
        if (entry.hash === seen.hash) continue;
        view.find(
          "alarm/record",
          seen.i,
          `the player was shown ${tell(seen)}, but the log has ${tell(entry)}`,
        );
      }
      if (fault) view.find("alarm/fault", fault.entry ?? 0, fault.message);
      await takeAll(view, logged, held);
      if (logged.length < shown.length)
        throw new Error("the record ends before the game that was shown does; fetch it again");
    });
    return result;
  }

  /** Hands out a copy, so that the caller cannot change what the table remembers. */
  async #give(give: (view: View) => Command | Promise<Command>): Promise<Command> {
    return structuredClone(await this.#update(async (view) => give(view)));
  }

  #update<T>(change: (view: View) => Promise<T>): Promise<T> {
    return this.#inTurn(() => this.#journal.update(change).finally(() => this.#publish()));
  }

  /** Findings wait for the save: until then, another tab may have sent the step that looks forged here. */
  #publish(): void {
    const { findings, alarm } = this.#journal.view;
    const known = new Set(this.#findings.map(({ message }) => message));
    this.#findings = [...findings];
    for (const finding of findings) if (!known.has(finding.message)) this.#report?.(finding, this);
    if (alarm) throw alarm;
  }
}

async function takeAll(view: View, entries: readonly Entry[], held: number): Promise<void> {
  await view.place.beacons.checkAhead(entries.filter((entry) => entry.kind === "anchor"));
  for (const entry of entries) await view.take(entry, held);
}

function tell(entry: Entry): string {
  return entry.kind === "roll"
    ? `roll ${entry.n} as ${entry.dice.join("-")} in entry ${entry.i}`
    : `a ${entry.kind} with the hash ${entry.hash.slice(0, 8)} in entry ${entry.i}`;
}
