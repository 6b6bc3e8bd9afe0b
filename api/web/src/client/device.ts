/**
 * The device's half of the client: it makes and signs a player's values, checks all that the
 * game server shows, and raises an alarm. It uses no network.
 *
 * ```ts
 * const device = await Device.open({ store: new BrowserStore(), report: tellPlayer });
 * const table = await device.sit(terms, seat, await device.key());
 * ```
 *
 * @module
 */

export type { Action, Chain, Dice, Entry, Play, Seat } from "../entry.js";
export type { Command } from "./command.js";
export { Device, type DeviceConfig } from "./device/device.js";
export { Finding, type FindingKind, Gap, NotDue } from "./device/finding.js";
export type { Key } from "./device/key.js";
export { BrowserStore, MemoryStore, type Store } from "./device/store.js";
export type { Table } from "./device/table.js";
export { legalPlays } from "./plays.js";
export type { Outcome, State } from "./state.js";
export type { Terms } from "./terms.js";
