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
  if (Array.isArray(value)) return `[${value.map(spell).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
  return `{${keys.map((key) => `${JSON.stringify(key)}:${spell(value[key])}`).join(",")}}`;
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

/** Returns the entry that a leaf spells, or throws the fault `encoding`. */
export function entryOf({ fields, size, hash }: Leaf): Entry {
  const index = STAMP.i?.(fields.i) ? Number(fields.i) : undefined;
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
