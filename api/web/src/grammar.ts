// The fields of each kind of entry, in the order of their spelling, with their types and ranges.

import { unbase64 } from "./bytes.js";
import { ACTIONS, ENDS, type Entry, OPTIONS, SCHEMES } from "./entry.js";
import { isObject } from "./json.js";

/** Whether a value suits a field. A field that is left out has the value undefined. */
type Rule = (value: unknown) => boolean;

export type Shape = { readonly [key: string]: Rule };

function integer(least: number, most = Number.MAX_SAFE_INTEGER): Rule {
  return (v) => typeof v === "number" && Number.isInteger(v) && least <= v && v <= most;
}

function text(pattern: RegExp): Rule {
  return (v) => typeof v === "string" && pattern.test(v);
}

function word(...words: readonly string[]): Rule {
  return (v) => words.some((w) => w === v);
}

function list(most: number, item: Rule): Rule {
  return (v) => Array.isArray(v) && v.length <= most && v.every(item);
}

function pair(first: Rule, second = first): Rule {
  return (v) => Array.isArray(v) && v.length === 2 && first(v[0]) && second(v[1]);
}

function optional(rule: Rule): Rule {
  return (v) => v === undefined || rule(v);
}

/** A field by seat, which is left out if it is empty for both. */
function someSeat(item: Rule): Rule {
  return optional((v) => Array.isArray(v) && pair(item)(v) && v.some((each) => each.length > 0));
}

const bytes = (least: number, most = least) => text(new RegExp(`^(?:[0-9a-f]{2}){${least},${most}}$`));
const hash = bytes(32);
const name = text(/^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$/);
const seat = integer(0, 1);
const n = integer(1, 10_000);
const round = integer(1, 2 ** 31 - 1);

const options: Rule = (v) => {
  if (!Array.isArray(v) || v.length === 0) return false;
  const ordered = OPTIONS.filter((option) => v.includes(option));
  return v.every((option, at) => option === ordered[at]);
};

/** The first key at which an object departs from a shape, if there is one. */
export function misfit(fields: { readonly [key: string]: unknown }, shape: Shape): string | undefined {
  return (
    Object.keys(shape).find((key) => !shape[key]?.(fields[key])) ??
    Object.keys(fields).find((key) => !Object.hasOwn(shape, key))
  );
}

const CHAIN: Shape = {
  chain: hash,
  key: bytes(96),
  genesis: integer(0, 2 ** 32 - 1),
  period: integer(1, 3600),
  group: hash,
  id: name,
};

export const STAMP: Shape = { i: integer(0), t: integer(0), prev: hash, kind: name };

const linked: Shape = { ...STAMP, game: integer(0), last: hash };

export const KINDS: { readonly [kind in Entry["kind"]]: Shape } = {
  genesis: {
    ...STAMP,
    version: integer(1, 1),
    origin: text(/^[A-Za-z0-9][A-Za-z0-9._:/-]{0,127}$/),
    key: text(/^[A-Za-z0-9][A-Za-z0-9._:/+=-]*$/),
    beacon: (v) => isObject(v) && misfit(v, CHAIN) === undefined,
  },
  seal: {
    ...STAMP,
    server: name,
    match: name,
    number: integer(1),
    scheme: word(...SCHEMES),
    rules: word("backgammon", "dice"),
    variant: optional(name),
    options: optional(options),
    first: optional(seat),
    length: optional(integer(1, 999)),
    score: optional(pair(integer(0))),
    players: pair(name),
    keys: someSeat((v) => v === "" || hash(v)),
    house: optional(seat),
    tags: someSeat(list(4, name)),
    custody: word("ledger", "server"),
    ttl: integer(60, 31_536_000),
    commitment: hash,
  },
  contribution: {
    ...linked,
    n,
    seat,
    value: bytes(1, 64),
    by: optional(word("server")),
    sig: optional(bytes(64)),
    round: optional(round),
  },
  anchor: { ...linked, n, round, signature: bytes(48) },
  roll: {
    ...linked,
    n,
    seat: optional(seat),
    dice: pair(integer(1, 6)),
    seed: optional(hash),
    next: optional(hash),
  },
  move: { ...linked, n, seat, play: list(4, pair(integer(1, 25), integer(0, 24))) },
  cube: { ...linked, n, seat, action: word(...ACTIONS) },
  reveal: {
    ...linked,
    seed: hash,
    end: word(...ENDS),
    winner: optional(seat),
    points: optional(integer(1, 65_535)),
  },
  lapse: linked,
  witness: { ...STAMP, checkpoint: (v) => typeof v === "string" && unbase64(v) !== undefined },
  upgrade: { ...STAMP, version: integer(2) },
};
