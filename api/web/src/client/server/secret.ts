import { type Hex, hex, unhex, utf8 } from "../../bytes.js";
import { hmac } from "../../hash.js";

/**
 * The key from which a game server derives the seeds that it holds, so that it stores none and a restart
 * loses none. Whoever has it knows the dice. Printing or logging one shows no bytes: only {@link hex} does.
 */
export class Secret {
  readonly #hex: Hex;
  #mac: ReturnType<typeof hmac> | undefined;

  private constructor(digits: Hex) {
    this.#hex = digits;
  }

  static random(): Secret {
    return new Secret(hex(crypto.getRandomValues(new Uint8Array(32))));
  }

  /** Reads 64 hex digits, as from {@link hex} or `openssl rand -hex 32`. */
  static parse(text: string): Secret {
    const digits = text.trim().toLowerCase();
    if (!/^[0-9a-f]{64}$/.test(digits) || /^0+$/.test(digits))
      throw new Error(
        "a secret is 64 hex digits, not all zeros; make one with Secret.random().hex(), and keep it",
      );
    return new Secret(digits);
  }

  /** Spells the secret for storage. */
  hex(): Hex {
    return this.#hex;
  }

  /**
   * The seed of the draw that gives a game's roll `n`; a sealed game has one draw, with `n` = 1.
   * With the leaf hash of the genesis in it, a seed shown in a test log gives away none in another.
   */
  async seed(genesis: Hex, server: string, match: string, number: number, n: number): Promise<Hex> {
    this.#mac ??= hmac(unhex(this.#hex));
    const mac = await this.#mac;
    return hex(await mac(utf8(`rollbook/v1 seed ${genesis} ${server} ${match} ${number} ${n}`)));
  }
}
