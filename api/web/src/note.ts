// Checkpoints and their signatures: c2sp.org/signed-note, tlog-checkpoint and tlog-cosignature.

import { bytesToNumberBE } from "@noble/curves/utils.js";
import { type Bytes, type Hex, hex, unbase64, utf8 } from "./bytes.js";
import { isValidKey, verifyEquation } from "./ed25519.js";
import { Fault } from "./fault.js";
import { sha256 } from "./hash.js";

/** The signature types of a log and of a witness. */
export const KEY_TYPE = { log: 1, witness: 4 } as const;

const MAX_SIGNATURES = 100;
const MAX_SIZE = 2n ** 53n;

export interface NoteKey {
  readonly name: string;
  readonly id: Hex;
  readonly key: Bytes;
}

/** Reads a verifier key. Returns nothing unless it is of that role, valid, and has its true id. */
export async function parseKey(vkey: string, role: keyof typeof KEY_TYPE): Promise<NoteKey | undefined> {
  const [, name, id, encoded] = /^([^\p{White_Space}\p{Cs}+]+)\+([0-9a-f]{8})\+(.+)$/u.exec(vkey) ?? [];
  const typed = unbase64(encoded ?? "");
  if (!name || !id || typed?.[0] !== KEY_TYPE[role]) return undefined;
  const key = typed.slice(1);
  const hash = await sha256(utf8(`${name}\n`), typed);
  return isValidKey(key) && id === hex(hash.subarray(0, 4)) ? { name, id, key } : undefined;
}

interface SignatureLine {
  readonly name: string;
  readonly id: Hex;
  readonly signature: Bytes;
}

/** A checkpoint that is well formed. Its signatures are yet to be checked. */
export interface Checkpoint {
  readonly origin: string;
  readonly size: bigint;
  readonly root: Hex;
  /** The three lines that are signed. */
  readonly body: string;
  readonly signatures: readonly SignatureLine[];
}

const broken = (detail: string) => new Fault("checkpoint", undefined, `the checkpoint ${detail}`);

function parseSignature(line: string): SignatureLine {
  const [, name, encoded = ""] = /^— ([^\p{White_Space}+]+) ([A-Za-z0-9+/]+={0,2})$/u.exec(line) ?? [];
  // As in Go's package note, the spare bits before the padding may be anything.
  const bytes = encoded.length % 4 === 0 ? unbase64(btoa(atob(encoded))) : undefined;
  if (!name || !bytes || bytes.length <= 4) throw broken("has a line that is no signature");
  return { name, id: hex(bytes.subarray(0, 4)), signature: bytes.slice(4) };
}

/** Throws the fault `checkpoint` unless a note is a checkpoint with no extension lines. */
export function parseCheckpoint(note: string): Checkpoint {
  const [, body, origin, size, encoded, lines] =
    /^(([^\n]+)\n(0|[1-9]\d{0,18})\n([^\n]+)\n)\n(.+)\n$/s.exec(note) ?? [];
  const root = unbase64(encoded ?? "");
  const control = [...note].some((c) => c < " " && c !== "\n");
  if (!body || !origin || !size || root?.length !== 32 || !lines || control || BigInt(size) > MAX_SIZE) {
    throw broken("is not an origin, a size and a root, then a blank line and signatures");
  }
  const signatures = lines.split("\n");
  if (signatures.length > MAX_SIGNATURES) throw broken(`has more than ${MAX_SIGNATURES} signatures`);
  return { origin, size: BigInt(size), root: hex(root), body, signatures: signatures.map(parseSignature) };
}

const linesOf = ({ signatures }: Checkpoint, { name, id }: NoteKey) =>
  signatures.filter((line) => line.name === name && line.id === id);

/** Throws the fault `checkpoint` unless a checkpoint is of this log and signed by it. */
export async function checkSigned(checkpoint: Checkpoint, log: NoteKey): Promise<void> {
  if (checkpoint.origin !== log.name) throw broken(`is not of the log ${log.name}`);
  const [line] = linesOf(checkpoint, log);
  if (!line || !(await verifyEquation(log.key, utf8(checkpoint.body), line.signature))) {
    throw broken("is not signed by the log's key");
  }
}

/** The Unix second at which a witness first cosigned a checkpoint, or Infinity if it has not. */
export async function cosignedAt(checkpoint: Checkpoint, witness: NoteKey): Promise<number> {
  let earliest = Infinity;
  for (const { signature } of linesOf(checkpoint, witness)) {
    const time = bytesToNumberBE(signature.subarray(0, 8));
    const message = utf8(`cosignature/v1\ntime ${time}\n${checkpoint.body}`);
    if (time >> 63n === 0n && (await verifyEquation(witness.key, message, signature.slice(8)))) {
      earliest = Math.min(earliest, Number(time));
    }
  }
  return earliest;
}
