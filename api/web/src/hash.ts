import { type Bytes, concat, type Hex, hex, utf8 } from "./bytes.js";

/** Whether anything can be checked here. Browsers keep WebCrypto from pages served over plain HTTP. */
export const hasWebCrypto = (): boolean => globalThis.crypto?.subtle !== undefined;

export async function sha256(...parts: Uint8Array[]): Promise<Bytes> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", concat(...parts)));
}

/** Returns HMAC-SHA256 under a key, as a function of the message. */
export async function hmac(key: Bytes): Promise<(message: Bytes) => Promise<Bytes>> {
  const secret = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  return async (message) => new Uint8Array(await crypto.subtle.sign("HMAC", secret, message));
}

/** SHA-256(0x00 ‖ entry), as in RFC 6962, section 2.1. */
export async function leafHash(spelling: string): Promise<Hex> {
  return hex(await sha256(Uint8Array.of(0), utf8(spelling)));
}
