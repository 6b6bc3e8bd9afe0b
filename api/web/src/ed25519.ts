import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";
import { type Bytes, concat } from "./bytes.js";

const { Point } = ed25519;

function decode(bytes: Uint8Array) {
  try {
    return Point.fromBytes(bytes);
  } catch {
    return undefined;
  }
}

/** Whether `key` is the canonical encoding of a point that is not of small order. */
export const isValidKey = (key: Uint8Array): boolean => decode(key)?.isSmallOrder() === false;

/** Checks a contribution's signature, whose R must not be of small order. */
export async function verifySignature(key: Bytes, message: Bytes, signature: Bytes): Promise<boolean> {
  return isValidKey(signature.subarray(0, 32)) && verifyEquation(key, message, signature);
}

/**
 * Checks the cofactorless equation of RFC 8032, with S below the group order and R canonical. WebCrypto
 * implementations differ on those two and on an R of small order, so none of them is left to it.
 * The key must be one that {@link isValidKey} accepts.
 */
export async function verifyEquation(key: Bytes, message: Bytes, signature: Bytes): Promise<boolean> {
  if (signature.length !== 64) return false;
  const r = decode(signature.subarray(0, 32));
  const s = bytesToNumberLE(signature.subarray(32));
  if (r === undefined || s >= Point.Fn.ORDER) return false;

  const native = await crypto.subtle
    .importKey("raw", key, "Ed25519", false, ["verify"])
    .catch(() => undefined);
  if (native !== undefined && !r.isSmallOrder())
    return crypto.subtle.verify("Ed25519", native, signature, message);

  // Older browsers have no Ed25519, and noble's own verify checks the cofactored equation.
  const digest = await crypto.subtle.digest("SHA-512", concat(signature.subarray(0, 32), key, message));
  const k = Point.Fn.create(bytesToNumberLE(new Uint8Array(digest)));
  return Point.BASE.multiplyUnsafe(s).equals(r.add(Point.fromBytes(key).multiplyUnsafe(k)));
}
