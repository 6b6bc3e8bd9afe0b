/**
 * An alarm is what no honest game server causes, and the first one stops the table for good.
 * A notice is what a bad connection causes too; many of them are a sign.
 */
export type FindingKind =
  /** The seal is not what was agreed. */
  | "alarm/terms"
  /** The game was sealed again. */
  | "alarm/second-seal"
  /** An entry contradicts one that came before. */
  | "alarm/rewritten"
  /** A double came when the server could know the roll. */
  | "alarm/after-value"
  /** A step of this seat is not one that it sent. */
  | "alarm/forged"
  /** An entry breaks the protocol, as wrong dice do. */
  | "alarm/fault"
  /** The log has another game than the device was shown. */
  | "alarm/record"
  /** A round was not seen to be named before it was out. */
  | "notice/late"
  /** The server's value stands in place of one that was sent. */
  | "notice/replaced"
  /** Play went on without a double that was sent. */
  | "notice/lost-double"
  /** The game ended in place of a roll that the server could know. */
  | "notice/unrolled"
  /** The game lapsed, and its seed has not come. */
  | "notice/withheld";

/** Something that a device has to tell its player. An app words the `kind` in its player's language. */
export class Finding extends Error {
  override readonly name = "Finding";

  constructor(
    readonly kind: FindingKind,
    /** The index of the entry that gave rise to it. */
    readonly entry: number,
    /** What was seen, in English. */
    readonly detail: string,
  ) {
    super(`${kind}: ${detail}`);
  }

  get isAlarm(): boolean {
    return this.kind.startsWith("alarm/");
  }
}

/** The game does not wait for this from this seat. */
export class NotDue extends Error {
  override readonly name = "NotDue";
}

/** Entries are missing. Ask the game server for those past the table's `after`. */
export class Gap extends Error {
  override readonly name = "Gap";
}
