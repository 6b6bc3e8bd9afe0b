import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { concat, hex } from "../src/bytes.js";
import { includes } from "../src/proof.js";

const hash = (...parts: Uint8Array[]) =>
  concat(
    createHash("sha256")
      .update(concat(...parts))
      .digest(),
  );

/** The root of the leaves from `from` up to `to`, and the path of one of them, by RFC 6962, section 2.1. */
function tree(
  from: number,
  to: number,
  index: number,
): { root: ReturnType<typeof hash>; path: ReturnType<typeof hash>[] } {
  if (to - from === 1) return { root: hash(Uint8Array.of(0, from)), path: [] };
  const split = from + 2 ** Math.floor(Math.log2(to - from - 1));
  const [left, right] = [tree(from, split, index), tree(split, to, index)];
  const path = index < split ? [...left.path, right.root] : [...right.path, left.root];
  return { root: hash(Uint8Array.of(1), left.root, right.root), path };
}

test("a proof holds for its own index and path alone, in each small tree", async () => {
  for (let size = 1; size <= 17; size++) {
    for (let index = 0; index < size; index++) {
      const { root, path } = tree(0, size, index);
      const checkpoint = { origin: "", size: BigInt(size), root: hex(root), body: "", signatures: [] };
      const holds = (at: number, hashes: typeof path) =>
        includes({ index: at, path: hashes, checkpoint }, hex(tree(index, index + 1, index).root));
      assert.ok(await holds(index, path), `${index} of ${size}`);
      assert.ok(!(await holds(index + 1, path)));
      assert.ok(!(await holds(index, [...path, root])));
      for (const wrong of path.keys()) assert.ok(!(await holds(index, path.with(wrong, root))));
    }
  }
});
