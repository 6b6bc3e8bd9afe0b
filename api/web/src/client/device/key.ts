import { type Hex, hex, unhex } from "../../bytes.js";
import type { Store } from "./store.js";

/** An Ed25519 key that signs a seat's values. The seal must have its `publicKey`. */
export interface Key {
  readonly publicKey: Hex;
  sign(message: Uint8Array): Promise<Uint8Array>;
}

/** Returns the key that a store has under a name, and makes it the first time. */
export async function storedKey(store: Store, name: string): Promise<Key> {
  let [text] = await store.load(name);
  if (text === undefined) {
    const pair = (await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"]).catch((cause) => {
      throw new Error("this browser has no Ed25519; update it, or sit down with no key", { cause });
    })) as CryptoKeyPair;
    const exported = async (format: "raw" | "pkcs8", key: CryptoKey) =>
      hex(new Uint8Array(await crypto.subtle.exportKey(format, key)));
    const halves = await Promise.all([exported("raw", pair.publicKey), exported("pkcs8", pair.privateKey)]);
    await store.append(name, 0, halves.join(" "));
    [text = ""] = await store.load(name); // Another tab may have come first.
  }
  const [publicKey = "", pkcs8 = ""] = text.split(" ");
  const privateKey = await crypto.subtle.importKey("pkcs8", unhex(pkcs8), "Ed25519", false, ["sign"]);
  return {
    publicKey,
    sign: async (message) =>
      new Uint8Array(await crypto.subtle.sign("Ed25519", privateKey, Uint8Array.from(message))),
  };
}
