import assert from "node:assert/strict";
import { test } from "node:test";
import { ED25519_TORSION_SUBGROUP, ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE, numberToBytesLE } from "@noble/curves/utils.js";
import { concat, unhex, utf8 } from "../src/bytes.js";
import { isValidKey, verifyEquation, verifySignature } from "../src/ed25519.js";

const { Point } = ed25519;
const { Fn } = Point;
const SECRET = 12_345n;
const key = concat(Point.BASE.multiply(SECRET).toBytes());
const message = utf8("a value");

/** Signs with R = nonce · B + torsion, and adds `extra` to S. */
async function sign(nonce: bigint, torsion = Point.ZERO, extra = 0n) {
  const r = Point.BASE.multiplyUnsafe(nonce).add(torsion).toBytes();
  const k = bytesToNumberLE(new Uint8Array(await crypto.subtle.digest("SHA-512", concat(r, key, message))));
  return concat(r, numberToBytesLE(Fn.create(nonce + k * SECRET) + extra, 32));
}

test("no key of small order, and no second spelling of a key, is valid", () => {
  assert.ok(isValidKey(key));
  for (const point of ED25519_TORSION_SUBGROUP) assert.ok(!isValidKey(unhex(point)), point);
  assert.ok(isValidKey(numberToBytesLE(3n, 32)));
  assert.ok(!isValidKey(numberToBytesLE(3n + Point.Fp.ORDER, 32)));
});

for (const native of [true, false]) {
  test(`signatures are held to the protocol ${native ? "with" : "without"} Ed25519 in WebCrypto`, async (t) => {
    if (!native) t.mock.method(crypto.subtle, "importKey", () => Promise.reject(new Error("not supported")));
    const torsion = Point.fromHex(ED25519_TORSION_SUBGROUP[1] ?? "");
    assert.ok(await verifySignature(key, message, await sign(7n)));
    assert.ok(!(await verifySignature(key, utf8("another"), await sign(7n))), "another message");
    assert.ok(!(await verifySignature(key, message, await sign(0n))), "R of small order");
    assert.ok(await verifyEquation(key, message, await sign(0n)), "which a note's signature may have");
    assert.ok(
      !(await verifySignature(key, message, await sign(7n, torsion))),
      "only the cofactored equation",
    );
    assert.ok(
      !(await verifySignature(key, message, await sign(7n, Point.ZERO, Fn.ORDER))),
      "S past the order",
    );
  });
}
