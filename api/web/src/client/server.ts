/**
 * The game server's half of the client: it seals games, relays what players send, and asks for rolls.
 *
 * ```ts
 * const client = await Client.connect({ urls: [url], token });
 * const game = await client.seal({ match: "m-1", number: 1, players: ["ann", "bob"] });
 * ```
 *
 * @module
 */

export type { Action, Dice, Entry, Play, Seat } from "../entry.js";
export type { Command } from "./command.js";
export { legalPlays } from "./plays.js";
export { Client, type Config, type SealRequest } from "./server/client.js";
export { Refusal, Unanswered } from "./server/errors.js";
export type { Game } from "./server/game.js";
export { Secret } from "./server/secret.js";
export type { Outcome, State } from "./state.js";
export type { Terms } from "./terms.js";
