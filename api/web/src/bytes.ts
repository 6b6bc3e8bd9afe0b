import { bytesToHex, concatBytes, hexToBytes } from "@noble/curves/utils.js";

/** Bytes that WebCrypto accepts. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** Bytes as an entry spells them: in lowercase hex. */
export type Hex = string;

export const hex = (bytes: Uint8Array): Hex => bytesToHex(bytes);

export const unhex = (text: Hex): Bytes => hexToBytes(text) as Bytes;

export const concat = (...parts: Uint8Array[]): Bytes => concatBytes(...parts) as Bytes;

const encoder = new TextEncoder();

export const utf8 = (text: string): Bytes => encoder.encode(text);

/** 4 bytes, big-endian. */
export const u32 = (x: number): Bytes => Uint8Array.of(x >>> 24, x >>> 16, x >>> 8, x);

/** 8 bytes, big-endian, of a number below 2^32. */
export const u64 = (x: number): Bytes => concat(u32(0), u32(x));

/** u32(length of x) ‖ x. */
export const lp = (x: Uint8Array): Bytes => concat(u32(x.length), x);

/** Reads padded standard base64 in its one spelling, where `atob` alone takes several. */
export function unbase64(text: string): Bytes | undefined {
  try {
    const binary = atob(text);
    return btoa(binary) === text ? Uint8Array.from(binary, (c) => c.charCodeAt(0)) : undefined;
  } catch {
    return undefined;
  }
}

/** The encoding of a file that starts with a byte order mark of UTF-16. */
export const utf16Of = (file: Uint8Array): string | undefined =>
  ({ fffe: "utf-16le", feff: "utf-16be" })[hex(file.subarray(0, 2))];

/** The text of a file, which is UTF-8 unless a byte order mark says UTF-16. */
export function decodeText(file: Uint8Array): string {
  return new TextDecoder(utf16Of(file)).decode(file);
}
