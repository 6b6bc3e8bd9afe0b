/**
 * Checks the dice of a rollbook game on this device, in a browser or in Node.
 *
 * ```ts
 * const { verdict, precedence } = await verify(parseRecord(file), { policy: await parsePolicy(text) });
 * ```
 *
 * It checks all of a record but the legality of moves, which `rollbook verify` checks too.
 * To play games, import `rollbook/server` and `rollbook/device`.
 *
 * @module
 */

export { type Beacon, Beacons, QUICKNET, roundTime } from "./beacon.js";
export type { Hex } from "./bytes.js";
export {
  anchorOf,
  bind,
  type Cup,
  commit,
  contributionMessage,
  type Derivation,
  fillCup,
  type Mix,
} from "./dice.js";
export type { Draw } from "./draw.js";
export type * from "./entry.js";
export { Fault, type FaultCode, Unreadable } from "./fault.js";
export { Game } from "./game.js";
export { hasWebCrypto } from "./hash.js";
export { type Policy, parsePolicy } from "./policy.js";
export { type Copy, type GameRecord, type Log, openLog, parseRecord } from "./record.js";
export { readEntry } from "./spelling.js";
export type { Board, Decision, Table } from "./table.js";
export { type Grade, type Result, type Trust, type Verdict, verify } from "./verify.js";
