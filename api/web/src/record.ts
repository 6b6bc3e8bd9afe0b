// A game's record, and the check that it is a true copy: section 6 of docs/protocol.md.

import { Beacons } from "./beacon.js";
import { decodeText } from "./bytes.js";
import type { Entry, Genesis } from "./entry.js";
import { Fault, Unreadable } from "./fault.js";
import { type Fields, isObject, parseJson } from "./json.js";
import { type Checkpoint, checkSigned, type NoteKey, parseKey } from "./note.js";
import { includes, type Proof, parseProof } from "./proof.js";
import { entryOf, indexOf, type Leaf, leafOf } from "./spelling.js";

const FORMAT = "rollbook/v1 record";

/** The size, in bytes, past which a file is refused unread. */
export const MAX_RECORD_SIZE = 128 << 20;
const MAX_ITEMS = 100_000;

/** A record of the right shape. Nothing in it is checked yet. */
export interface GameRecord {
  readonly format: typeof FORMAT;
  readonly genesis: Fields;
  readonly genesis_proof: string;
  readonly entries: readonly unknown[];
  readonly proof: string;
  readonly precedence: readonly string[];
}

const isText = (value: unknown) => typeof value === "string";
const isList = (value: unknown): value is unknown[] => Array.isArray(value) && value.length <= MAX_ITEMS;

const SHAPE: { readonly [key: string]: (value: unknown) => boolean } = {
  format: isText,
  genesis: isObject,
  genesis_proof: isText,
  entries: isList,
  proof: isText,
  precedence: (value) => isList(value) && value.every(isText),
};

/** Reads a record from its text, or from the bytes of its file. Throws {@link Unreadable}. */
export function parseRecord(file: string | Uint8Array): GameRecord {
  if (file.length > MAX_RECORD_SIZE)
    throw new Unreadable("record", `it has over ${MAX_RECORD_SIZE >> 20} MiB`);
  let value: unknown;
  const repeated = new Set<string>();
  try {
    const text = typeof file === "string" ? file.replace(/^\uFEFF/, "") : decodeText(file);
    value = parseJson(text, (key) => repeated.add(key));
  } catch (error) {
    throw error instanceof SyntaxError ? new Unreadable("record", `it is not JSON: ${error.message}`) : error;
  }
  if (!isObject(value) || value.format !== FORMAT)
    throw new Unreadable("record", `its format is not "${FORMAT}"`);
  for (const [key, suits] of Object.entries(SHAPE)) {
    if (!suits(value[key]))
      throw new Unreadable("record", `its ${key} is missing, too long or of the wrong type`);
    if (repeated.has(key)) throw new Unreadable("record", `the key ${key} comes twice`);
  }
  return value as unknown as GameRecord;
}

/** What a log's genesis fixes. */
export interface Log {
  readonly genesis: Genesis;
  readonly key: NoteKey;
  readonly beacons: Beacons;
}

/** Checks entry 0 and the keys in it, or throws a {@link Fault}. */
export async function openLog(genesis: Entry): Promise<Log> {
  if (genesis.kind !== "genesis") throw new Fault("genesis", 0, `it is a ${genesis.kind}, not a genesis`);
  if (genesis.i !== 0 || /[^0]/.test(genesis.prev))
    throw new Fault("chain", 0, "its i or its prev is not zero");
  const key = await parseKey(genesis.key, "log");
  if (key?.name !== genesis.origin)
    throw new Fault("genesis", 0, "its key is not a valid key named as its origin");
  return { genesis, key, beacons: await Beacons.open(genesis.beacon) };
}

/** Entries that a log's key has signed. */
export interface Copy {
  readonly log: Log;
  readonly entries: readonly [Entry, ...Entry[]];
  /** The checkpoint that covers them all. */
  readonly checkpoint: Checkpoint;
  /** The signed proofs of contributions that name a round. */
  readonly precedence: readonly Proof[];
}

/** A fault of the copy names no entry of the log, since none is at fault. */
const untrue = (detail: string) => new Fault("proof", undefined, detail);

/** A log whose genesis a record has proven, with the checkpoint of that proof. */
export interface Head {
  readonly log: Log;
  readonly checkpoint: Checkpoint;
}

/** Throws a fault of the log unless a record's genesis is entry 0 of a tree that its own key has signed. */
export async function checkGenesis(record: GameRecord): Promise<Head> {
  const proof = parseProof(record.genesis_proof);
  const leaf = await leafOf(record.genesis);
  if (proof.index !== 0 || !(await includes(proof, leaf.hash)))
    throw untrue("its genesis_proof does not prove this genesis to be entry 0");
  const log = await openLog(entryOf(leaf));
  await checkSigned(proof.checkpoint, log.key);
  return { log, checkpoint: proof.checkpoint };
}

async function openProof(text: string, log: Log): Promise<Proof> {
  const proof = parseProof(text);
  await checkSigned(proof.checkpoint, log.key);
  return proof;
}

/** Binds the last item by its proof, and each other by the `last` of the one after it. */
async function checkLeaves(items: readonly unknown[], proof: Proof): Promise<[Leaf, ...Leaf[]]> {
  if (!items.every(isObject)) throw untrue("one of its entries is not an object");
  const [first, ...rest] = await Promise.all(items.map(leafOf));
  if (first === undefined) throw untrue("it has no entries");
  const last = rest.at(-1) ?? first;
  if (!(await includes(proof, last.hash)) || (indexOf(last.fields) ?? proof.index) !== proof.index)
    throw untrue(`its proof is of entry ${proof.index} of the log, and its last entry is not that one`);
  const at = rest.findIndex(({ fields }, at) => fields.last !== (rest[at - 1] ?? first).hash);
  if (at >= 0)
    throw untrue(`item ${at + 2} of its entries does not follow item ${at + 1}: one was changed or cut out`);
  return [first, ...rest];
}

async function checkPrecedence(
  texts: readonly string[],
  entries: readonly Entry[],
  log: Log,
): Promise<Proof[]> {
  const naming = entries.filter((entry) => entry.kind === "contribution" && entry.round !== undefined);
  const hashes = new Map(naming.map(({ i, hash }) => [i, hash]));
  const checked = await Promise.allSettled(
    texts.map(async (text, at) => {
      const proof = await openProof(text, log);
      const hash = hashes.get(proof.index);
      if (hash !== undefined && (await includes(proof, hash))) return proof;
      throw untrue(`item ${at + 1} of its precedence does not prove a contribution that names a round`);
    }),
  );
  // The fault is that of the first item, whichever check ends first.
  return checked.map((each) => {
    if (each.status === "rejected") throw each.reason;
    return each.value;
  });
}

/**
 * Throws a fault of the log unless the rest of a record is a true copy. The hashes come first, so that
 * an entry which somebody has edited is never reported as one that the log got wrong. The order
 * of the checks is Go's, so that both verifiers give one fault for a record that has several.
 */
export async function checkCopy(record: GameRecord, { log, checkpoint }: Head): Promise<Copy> {
  const proof = await openProof(record.proof, log);
  if (proof.checkpoint.body !== checkpoint.body) throw untrue("its two checkpoints differ");
  const [firstLeaf, ...leaves] = await checkLeaves(record.entries, proof);
  const [first, rest] = [entryOf(firstLeaf), leaves.map(entryOf)];
  const precedence = await checkPrecedence(record.precedence, [first, ...rest], log);

  let before: Entry = log.genesis;
  for (const entry of [first, ...rest]) {
    if (entry.i <= before.i || entry.t < before.t) {
      throw new Fault("chain", entry.i, `its i or t falls behind entry ${before.i}`);
    }
    before = entry;
  }
  return { log, entries: [first, ...rest], checkpoint: proof.checkpoint, precedence };
}
