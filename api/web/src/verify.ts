// Verdicts and grades: section 7 of docs/protocol.md.

import { QUICKNET, roundTime } from "./beacon.js";
import { type Hex, hex } from "./bytes.js";
import type { Draw } from "./draw.js";
import { Fault } from "./fault.js";
import { Game } from "./game.js";
import { asksForWitnesses, type Policy, quorumTime } from "./policy.js";
import { type Copy, checkCopy, checkGenesis, type GameRecord, type Log } from "./record.js";

export type Verdict = "failed" | "withheld" | "open" | "unproven" | "verified";

/** The grades of precedence, lowest first. */
export const GRADES = ["asserted", "signed", "proven"] as const;
export type Grade = (typeof GRADES)[number];

/** Cosignatures count towards `proven` only if they were made this long before the round. */
const MARGIN_MS = 2000;

/** What a verifier brings with it. quicknet is always trusted. */
export interface Trust {
  readonly policy?: Policy;
  /** The hashes of other drand chains. */
  readonly chains?: readonly Hex[];
}

export interface Result {
  readonly verdict: Verdict;
  readonly precedence: Grade;
  /** Whether the policy lists the log's key. The rest of the record may yet be a false copy. */
  readonly pinned: boolean;
  /** Why the verdict is `failed`. */
  readonly fault?: Fault;
  /** What keeps a sound game from `verified`: an anchor from a chain that is not trusted, or too few witnesses. */
  readonly doubts: readonly ("chain" | "quorum")[];
  /** What the log has signed. It is missing if the record is not a true copy. */
  readonly copy?: Copy;
  /** The game, up to the entry before any fault. Feed it newer entries to follow an open game. */
  readonly game?: Game;
}

/** The result of a fault, before anything is known of the log or the game. */
export const failed = (fault: Fault): Result => ({
  verdict: "failed",
  precedence: "asserted",
  pinned: false,
  fault,
  doubts: [],
});

/** Judges a record, in everything but the legality of its moves. */
export async function verify(record: GameRecord, trust: Trust = {}): Promise<Result> {
  let pinned = false;
  let copy: Copy | undefined;
  let game: Game | undefined;
  try {
    const head = await checkGenesis(record);
    pinned = checkPin(head.log, trust.policy);
    copy = await checkCopy(record, head);
    const [seal, ...steps] = copy.entries;
    game = new Game(seal, copy.log.beacons);
    await copy.log.beacons.checkAhead(steps.filter((entry) => entry.kind === "anchor"));
    for (const entry of steps) await game.apply(entry);
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault;
    return { ...failed(fault), pinned, copy, game };
  }

  const doubts = await doubtsOf(copy, game, trust);
  const verdict = game.reveal
    ? doubts.length > 0
      ? "unproven"
      : "verified"
    : game.lapse
      ? "withheld"
      : "open";
  const witnesses = pinned ? trust.policy : undefined;
  const precedence = verdict === "verified" ? await gradeOf(copy, game, witnesses) : "asserted";
  return { verdict, precedence, pinned, doubts, copy, game };
}

/** Reports whether the policy lists the log, and throws the fault `checkpoint` if it lists only others. */
function checkPin(log: Log, policy: Policy | undefined): boolean {
  if (policy === undefined || policy.logs.length === 0) return false;
  if (policy.logs.some(({ name, key }) => name === log.key.name && hex(key) === hex(log.key.key)))
    return true;
  throw new Fault("checkpoint", undefined, `the policy does not list the log ${log.genesis.key}`);
}

async function doubtsOf({ log, checkpoint }: Copy, game: Game, { policy, chains = [] }: Trust) {
  const doubts: Result["doubts"][number][] = [];
  const trusted = [QUICKNET, ...chains].includes(log.genesis.beacon.chain);
  if (!trusted && game.draws.some((draw) => draw.anchor)) doubts.push("chain");
  if (asksForWitnesses(policy) && (await quorumTime(policy, checkpoint)) === Infinity) doubts.push("quorum");
  return doubts;
}

/** The lowest grade of the draws that gave the rolls of a verified game. */
async function gradeOf(copy: Copy, game: Game, policy: Policy | undefined): Promise<Grade> {
  const witnessed = await witnessTimes(copy, policy);
  const gradeOfDraw = ({ contributions, anchor }: Draw): Grade => {
    const seen = Math.min(...contributions.map(({ i }) => witnessed.get(i) ?? Infinity));
    if (anchor && seen <= roundTime(copy.log.genesis.beacon, anchor.round) - MARGIN_MS) return "proven";
    return contributions.every(({ sig }) => sig) ? "signed" : "asserted";
  };
  const grades = game.draws.filter((draw) => draw.rolls.length > 0).map(gradeOfDraw);
  return GRADES.find((grade) => grades.includes(grade)) ?? "asserted";
}

/** For each contribution with a precedence proof, the Unix millisecond by which a quorum had seen it. */
async function witnessTimes({ precedence }: Copy, policy: Policy | undefined): Promise<Map<number, number>> {
  const times = new Map<number, number>();
  if (!asksForWitnesses(policy)) return times;
  await Promise.all(
    precedence.map(async ({ index, checkpoint }) => {
      const time = 1000 * (await quorumTime(policy, checkpoint));
      times.set(index, Math.min(time, times.get(index) ?? Infinity));
    }),
  );
  return times;
}
