import { isObject } from "../../json.js";

/** The ledger said no, and nothing was logged. docs/api.md lists the codes. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly code: string,
    readonly detail: string,
  ) {
    super(`${code}: ${detail}`);
  }
}

/** The ledger did not answer in time. The step may or may not be in the log: make the same call again. */
export class Unanswered extends Error {
  override readonly name = "Unanswered";
}

/** A try that is worth repeating, once `pause` milliseconds have passed. */
export class Setback extends Error {
  constructor(
    message: string,
    readonly pause = 0,
  ) {
    super(message);
  }
}

/** A command is `skipped` for the fault of another call that shared its array. */
const PASSING = ["overloaded", "anchor-pending", "unavailable", "skipped"];

/** The error that one of the ledger's problems stands for, if `value` is one. */
export function problemIn(value: unknown, pause = 0): Refusal | Setback | undefined {
  if (!isObject(value) || typeof value.code !== "string" || typeof value.status !== "number")
    return undefined;
  const refusal = new Refusal(value.code, String(value.detail));
  if (!PASSING.includes(refusal.code)) return refusal;
  return new Setback(refusal.message, pause || 1000 * Number(value.retry_after ?? 0));
}
