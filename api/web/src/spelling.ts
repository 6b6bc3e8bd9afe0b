import type { Hex } from "./bytes.js";
import type { Entry } from "./entry.js";
import { Fault } from "./fault.js";
import { KINDS, misfit, STAMP } from "./grammar.js";
import { leafHash } from "./hash.js";
import { type Fields, isObject } from "./json.js";

const MAX_ENTRY_SIZE = 65_535;

/** Every key of every kind, in an order that suits them all. */
const KEY_ORDER = [
  "i t prev kind version origin chain key genesis period group id beacon",
  "server match number scheme rules variant options first length score players keys house tags custody ttl",
  "commitment game last n seat value by sig round signature dice seed next play action end winner points checkpoint",
].flatMap((keys) => keys.split(" "));

const RANKS = new Map(KEY_ORDER.map((key, rank) => [key, rank]));

const rank = (key: string) => RANKS.get(key) ?? RANKS.size;

/**
 * Spells an entry canonically, whatever a JSON tool did to its white space, escapes, numbers and
 * order of keys. It checks nothing, so an entry that breaks the grammar still has a leaf hash.
 */
export function spell(value: unknown): string {
  const parts: string[] = [];
  // What is left to spell, the next piece last. Recursion would let a deep value exhaust the stack.
  const left: (string | { readonly value: unknown })[] = [{ value }];
  for (let piece = left.pop(); piece !== undefined; piece = left.pop()) {
    if (typeof piece === "string") {
      parts.push(piece);
      continue;
    }
    const { value } = piece;
    if (Array.isArray(value)) {
      parts.push("[");
      left.push("]");
      for (let at = value.length - 1; at >= 0; at--) left.push({ value: value[at] }, at > 0 ? "," : "");
    } else if (isObject(value)) {
      const keys = Object.keys(value).sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
      parts.push("{");
      left.push("}");
      for (const key of [...keys].reverse())
        left.push({ value: value[key] }, `${key === keys[0] ? "" : ","}${JSON.stringify(key)}:`);
    } else {
      parts.push(JSON.stringify(value));
    }
  }
  return parts.join("");
}

/** A value that is hashed as an entry, and is yet to be checked as one. */
export interface Leaf {
  readonly fields: Fields;
  readonly size: number;
  readonly hash: Hex;
}

export async function leafOf(value: unknown): Promise<Leaf> {
  const spelling = spell(value);
  return { fields: isObject(value) ? value : {}, size: spelling.length, hash: await leafHash(spelling) };
}

/** The index that a value gives as its own, if it gives a valid one. */
export const indexOf = (fields: Fields): number | undefined =>
  STAMP.i?.(fields.i) ? Number(fields.i) : undefined;

/** Returns the entry that a leaf spells, or throws the fault `encoding`. */
export function entryOf({ fields, size, hash }: Leaf): Entry {
  const index = indexOf(fields);
  const shape = Object.entries(KINDS).find(([kind]) => kind === fields.kind)?.[1];
  const key = shape === undefined ? "kind" : misfit(fields, shape);
  if (key !== undefined) {
    const found = Object.hasOwn(fields, key) ? `cannot be ${spell(fields[key]).slice(0, 70)}` : "is missing";
    throw new Fault("encoding", index, `its ${key.slice(0, 70)} ${found}`);
  }
  if (size > MAX_ENTRY_SIZE) throw new Fault("encoding", index, `it has more than ${MAX_ENTRY_SIZE} bytes`);
  return { ...fields, hash } as Entry;
}

/** Checks a parsed JSON value as an entry and adds its leaf hash. Throws the fault `encoding`. */
export async function readEntry(value: unknown): Promise<Entry> {
  return entryOf(await leafOf(value ?? null));
}
