// A game's record, and the check that it is a true copy: section 6 of docs/protocol.md.

import { Beacons } from "./beacon.js";
import { decodeText } from "./bytes.js";
import type { Entry, Genesis } from "./entry.js";
import { Fault, Unreadable } from "./fault.js";
import { isObject, parseJson, repeated } from "./json.js";
import { type Checkpoint, checkSigned, type NoteKey, parseKey } from "./note.js";
import { includes, type Proof, parseProof } from "./proof.js";
import { entryOf, type Leaf, leafOf } from "./spelling.js";

const FORMAT = "rollbook/v1 record";

/** The size, in bytes, past which a file is refused unread. */
export const MAX_RECORD_SIZE = 128 << 20;
const MAX_ITEMS = 100_000;

/** A record of the right shape. Nothing in it is checked yet. */
export interface GameRecord {
  readonly format: typeof FORMAT;
  readonly genesis: unknown;
  readonly genesis_proof: string;
  readonly entries: readonly unknown[];
  readonly proof: string;
  readonly precedence: readonly string[];
}

const isText = (value: unknown) => typeof value === "string";
const isList = (value: unknown): value is unknown[] => Array.isArray(value) && value.length <= MAX_ITEMS;

const SHAPE: { readonly [key: string]: (value: unknown) => boolean } = {
  format: isText,
  genesis: (value) => value !== undefined && value !== null,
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
  try {
    value = parseJson(typeof file === "string" ? file.replace(/^\uFEFF/, "") : decodeText(file));
  } catch (error) {
    throw error instanceof SyntaxError ? new Unreadable("record", `it is not JSON: ${error.message}`) : error;
  }
  if (!isObject(value) || value.format !== FORMAT)
    throw new Unreadable("record", `its format is not "${FORMAT}"`);
  for (const [key, suits] of Object.entries(SHAPE)) {
    if (!suits(value[key]))
      throw new Unreadable("record", `its ${key} is missing, too long or of the wrong type`);
    if (repeated(key) in value) throw new Unreadable("record", `the key ${key} comes twice`);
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

const untrue = (detail: string, entry?: number) => new Fault("proof", entry, detail);

async function checkProof(proof: Proof, leaf: Leaf | undefined): Promise<void> {
  if (leaf === undefined || !(await includes(proof, leaf.hash))) {
    throw untrue("this copy of it is not the one that its proof is of", proof.index);
  }
}

function checkLinks(leaves: readonly Leaf[]): void {
  const at = leaves.findIndex(({ fields }, at) => at > 0 && fields.last !== leaves[at - 1]?.hash);
  if (at > 0)
    throw untrue(`item ${at + 1} of its entries does not follow item ${at}: one was changed or cut out`);
}

/**
 * Throws a fault of the log unless a record is a true copy. The hashes come first, so that
 * an entry which somebody has edited is never reported as one that the log got wrong.
 */
export async function checkCopy(record: GameRecord): Promise<Copy> {
  const [genesisLeaf, leaves] = await Promise.all([
    leafOf(record.genesis),
    Promise.all(record.entries.map(leafOf)),
  ]);
  const genesisProof = parseProof(record.genesis_proof);
  const proof = parseProof(record.proof);
  const precedence = record.precedence.map(parseProof);
  const naming = leaves.filter(({ fields }) => fields.kind === "contribution" && fields.round !== undefined);
  const byIndex = new Map(naming.map((leaf) => [leaf.fields.i, leaf]));

  if (genesisProof.index !== 0) throw untrue("its genesis_proof is not of entry 0");
  await checkProof(genesisProof, genesisLeaf);
  checkLinks(leaves);
  await checkProof(proof, leaves.at(-1));
  await Promise.all(precedence.map((each) => checkProof(each, byIndex.get(each.index))));

  const log = await openLog(entryOf(genesisLeaf));
  await Promise.all(
    [genesisProof, proof, ...precedence].map(({ checkpoint }) => checkSigned(checkpoint, log.key)),
  );
  if (genesisProof.checkpoint.body !== proof.checkpoint.body) throw untrue("its two checkpoints differ");

  const [first, ...rest] = leaves.map(entryOf);
  if (first === undefined || (rest.at(-1) ?? first).i !== proof.index)
    throw untrue("its proof is of another entry");
  let before: Entry = log.genesis;
  for (const entry of [first, ...rest]) {
    if (entry.i <= before.i || entry.t < before.t) {
      throw new Fault("chain", entry.i, `its i or t falls behind entry ${before.i}`);
    }
    before = entry;
  }
  return { log, entries: [first, ...rest], checkpoint: proof.checkpoint, precedence };
}
