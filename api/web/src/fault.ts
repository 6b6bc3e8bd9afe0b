/** The faults of a log that a record can show. In a record they are the copy's, and blame nobody. */
export const LOG_FAULTS = ["checkpoint", "proof", "encoding", "chain", "genesis", "orphan"] as const;

/** The faults of a game that one game's entries can show. */
export const GAME_FAULTS = [
  "seal",
  "reuse",
  "link",
  "order",
  "signature",
  "round",
  "beacon",
  "commitment",
  "dice",
  "rules",
] as const;

export type FaultCode = (typeof LOG_FAULTS)[number] | (typeof GAME_FAULTS)[number];

/** A broken rule of the protocol, as in section 7 of docs/protocol.md. */
export class Fault extends Error {
  override readonly name = "Fault";

  /** `entry` is the index of the entry at fault, where there is one. */
  constructor(
    readonly code: FaultCode,
    readonly entry: number | undefined,
    detail: string,
  ) {
    super(entry === undefined ? detail : `entry ${entry}: ${detail}`);
  }

  /** Whether the fault is the game's, rather than the log's or the copy's. */
  get ofGame(): boolean {
    return GAME_FAULTS.some((code) => code === this.code);
  }
}

/** Input that has no verdict, because it cannot be read at all. */
export class Unreadable extends Error {
  override readonly name = "Unreadable";

  constructor(
    readonly input: "record" | "policy" | "chain",
    detail: string,
  ) {
    super(detail);
  }
}
