import { utf8 } from "../../bytes.js";
import type { Entry } from "../../entry.js";
import { type Fields, isObject } from "../../json.js";
import { readEntries } from "../command.js";
import type { Connection } from "./connection.js";
import { problemIn, Refusal, Setback } from "./errors.js";

/** Arrays in flight. With more than one, the ledger decodes the next while the last goes to disk. */
const LANES = 4;
const MOST_COMMANDS = 500;
const MOST_BYTES = 512 << 10;
const MAX_COMMAND_SIZE = 16 << 10;

interface Call {
  readonly text: string;
  readonly size: number;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/**
 * Gathers commands into arrays with no timer: a command goes at once if a lane is free,
 * and else with all that come before one is.
 */
export class Queue {
  readonly #connection: Connection;
  readonly #waiting: Call[] = [];
  #busy = 0;
  #most = MOST_COMMANDS;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /**
   * Has a command logged, and returns its entry, after the anchor if one came with it.
   * It must not be a roll whose anchor is pending, which would hold up its array.
   */
  async send(command: Fields): Promise<Entry[]> {
    const text = JSON.stringify(command, wellFormed);
    const size = utf8(text).length;
    if (size > MAX_COMMAND_SIZE)
      throw new Refusal("too-large", `a command has at most ${MAX_COMMAND_SIZE} bytes, not ${size}`);
    return this.#connection.retry(async () => {
      const answer = await new Promise((resolve, reject) => {
        this.#waiting.push({ text, size, resolve, reject });
        if (this.#busy < LANES) void this.#drain();
      });
      const { entry, anchor, error } = isObject(answer) ? answer : ({} as Fields);
      if (entry === undefined) throw problemIn(error) ?? new Setback("an answer has neither entry nor error");
      return readEntries(anchor === undefined ? [entry] : [anchor, entry]);
    });
  }

  async #drain(): Promise<void> {
    this.#busy++;
    await Promise.resolve(); // Calls that are made together join this array, not the next.
    while (this.#waiting.length > 0) await this.#exchange(this.#take());
    this.#busy--;
  }

  #take(): Call[] {
    let bytes = 0;
    const past = this.#waiting.findIndex(({ size }, at) => {
      bytes += size;
      return at === this.#most || bytes > MOST_BYTES;
    });
    return this.#waiting.splice(0, past < 0 ? this.#waiting.length : past);
  }

  async #exchange(calls: readonly Call[]): Promise<void> {
    const start = performance.now();
    try {
      const answers = await this.#connection.post("/v1/events", `[${calls.map(({ text }) => text)}]`);
      if (!Array.isArray(answers) || answers.length !== calls.length)
        throw new Setback(`the answer does not fit the ${calls.length} commands that were sent`);
      for (const [at, call] of calls.entries()) call.resolve(answers[at]);
    } catch (error) {
      for (const call of calls) call.reject(error);
    }
    this.#adapt(calls.length, (performance.now() - start) / this.#connection.timeout);
  }

  /**
   * Makes arrays smaller when one has taken nearly all of its time, and larger again when they are quick.
   * Else a slow ledger could be sent the same array for ever, and never finish it.
   */
  #adapt(size: number, share: number): void {
    if (share > 0.9) this.#most = Math.min(this.#most, Math.ceil(size / 4));
    else if (share < 0.25 && size >= this.#most) this.#most = Math.min(2 * this.#most, MOST_COMMANDS);
  }
}

/** Half of a surrogate pair is no JSON to the ledger, which would refuse the whole array for it. */
function wellFormed(key: string, value: unknown): unknown {
  if ([key, value].some((text) => typeof text === "string" && /\p{Surrogate}/u.test(text)))
    throw new Refusal("invalid", "a command's text is not valid Unicode; was it cut inside a character?");
  return value;
}
