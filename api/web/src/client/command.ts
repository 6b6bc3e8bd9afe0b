import type { Hex } from "../bytes.js";
import type { Action, Entry, Play, Seat } from "../entry.js";
import { readEntry } from "../spelling.js";

/** What a device asks its game server to log. It travels as JSON. */
export type Command = { readonly game: number; readonly n: number } & (
  | { readonly kind: "contribution"; readonly seat: Seat; readonly value: Hex; readonly sig?: Hex }
  | { readonly kind: "move"; readonly seat: Seat; readonly play: Play }
  | { readonly kind: "cube"; readonly seat: Seat; readonly action: Action }
  | { readonly kind: "roll" }
);

/** Leaves an entry's `hash` out of its JSON, which is then the entry as the log spells it. */
export const portable = (entry: Entry): Entry => Object.defineProperty(entry, "hash", { enumerable: false });

/** Reads entries as they arrive. Rejects with the fault `encoding`. */
export async function readEntries(values: readonly unknown[]): Promise<Entry[]> {
  return (await Promise.all(values.map(readEntry))).map(portable);
}
