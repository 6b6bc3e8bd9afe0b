// Inclusion proofs: c2sp.org/tlog-proof.

import { type Bytes, type Hex, hex, unbase64, unhex } from "./bytes.js";
import { Fault } from "./fault.js";
import { sha256 } from "./hash.js";
import { type Checkpoint, parseCheckpoint } from "./note.js";

export interface Proof {
  readonly index: number;
  readonly path: readonly Bytes[];
  readonly checkpoint: Checkpoint;
}

const FORM =
  /^c2sp\.org\/tlog-proof@v1\n(?:extra ([^\n]{0,65528})\n)?index (0|[1-9]\d{0,15})\n((?:[^\n]{44}\n){0,63})\n/;

/** Throws the fault `proof`, or `checkpoint`, unless `text` has the form of a proof. */
export function parseProof(text: string): Proof {
  const [head, extra = "", index, hashes = ""] = FORM.exec(text) ?? [];
  const path = hashes.split("\n").slice(0, -1).map(unbase64);
  if (!head || !unbase64(extra) || !path.every((hash): hash is Bytes => hash?.length === 32)) {
    throw new Fault("proof", undefined, "a proof is missing, or is not a tlog-proof");
  }
  return { index: Number(index), path, checkpoint: parseCheckpoint(text.slice(head.length)) };
}

/** Whether a proof leads from a leaf hash to its checkpoint's root, by RFC 9162, section 2.1.3.2. */
export async function includes({ index, path, checkpoint }: Proof, leaf: Hex): Promise<boolean> {
  let node = BigInt(index);
  let lastNode = checkpoint.size - 1n;
  if (node > lastNode) return false;
  let hash = unhex(leaf);
  for (const sibling of path) {
    // The last node of a level may have no sibling, and rises as it is.
    while (lastNode > 0n && node === lastNode && node % 2n === 0n) node = lastNode = lastNode >> 1n;
    if (lastNode === 0n) return false;
    hash = await sha256(Uint8Array.of(1), ...(node % 2n === 0n ? [hash, sibling] : [sibling, hash]));
    node >>= 1n;
    lastNode >>= 1n;
  }
  return lastNode === 0n && hex(hash) === checkpoint.root;
}
