// drand's scheme bls-unchained-g1-rfc9380, as section 2 of docs/protocol.md uses it.

import { mulAddUnsafe } from "@noble/curves/abstract/curve.js";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { bytesToNumberBE } from "@noble/curves/utils.js";
import { type Hex, hex, u32, u64, unhex, utf8 } from "./bytes.js";
import type { Chain } from "./entry.js";
import { Fault } from "./fault.js";
import { sha256 } from "./hash.js";

/** The hash of drand's quicknet, the chain that every verifier trusts. */
export const QUICKNET: Hex = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";

const TAG = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";

const { G1, G2, fields } = bls12_381;
type G1Point = typeof G1.Point.BASE;
type G2Point = typeof G2.Point.BASE;

/** The Unix millisecond at which a round is due. */
export const roundTime = (chain: Chain, round: number): number =>
  (chain.genesis + (round - 1) * chain.period) * 1000;

export interface Beacon {
  readonly round: number;
  readonly signature: Hex;
}

const nameOf = ({ round, signature }: Beacon) => `${round} ${signature}`;

/** noble refuses a point that is not canonical or not in the subgroup, but takes infinity. */
function decode<Point extends { is0(): boolean }>(group: { fromHex(text: Hex): Point }, text: Hex) {
  try {
    const point = group.fromHex(text);
    return point.is0() ? undefined : point;
  } catch {
    return undefined;
  }
}

/** A beacon as its two points. It is true if e(signature, g) = e(message, key). */
interface Claim {
  readonly name: string;
  readonly signature: G1Point;
  readonly message: G1Point;
}

/** Checks the beacons of one chain, and remembers the results. */
export class Beacons {
  readonly #key: G2Point;
  readonly #known = new Map<string, boolean>();

  private constructor(
    readonly chain: Chain,
    key: G2Point,
  ) {
    this.#key = key;
  }

  /** Checks a chain's key and hash, or throws the fault `genesis`. */
  static async open(chain: Chain): Promise<Beacons> {
    const id = utf8(chain.id === "default" ? "" : chain.id);
    const hash = await sha256(
      u32(chain.period),
      u64(chain.genesis),
      unhex(chain.key),
      unhex(chain.group),
      id,
    );
    if (hex(hash) !== chain.chain)
      throw new Fault("genesis", 0, "the beacon's chain is not the hash of its parts");
    const key = decode(G2.Point, chain.key);
    if (key === undefined) throw new Fault("genesis", 0, "the beacon's key is not valid");
    return new Beacons(chain, key);
  }

  /** Whether a signature is the chain's for its round. */
  async verify(beacon: Beacon): Promise<boolean> {
    await this.checkAhead([beacon]);
    return this.#known.get(nameOf(beacon)) === true;
  }

  /**
   * Checks many beacons with one pairing, where each alone would take one, so that
   * {@link verify} then answers at once. If some are false, it finds the first of them.
   */
  async checkAhead(beacons: readonly Beacon[]): Promise<void> {
    const claims: Claim[] = [];
    for (const beacon of beacons) {
      const name = nameOf(beacon);
      if (this.#known.has(name)) continue;
      const signature = decode(G1.Point, beacon.signature);
      if (signature === undefined) {
        this.#known.set(name, false);
        break;
      }
      claims.push({
        name,
        signature,
        message: bls12_381.shortSignatures.hash(await sha256(u64(beacon.round)), TAG),
      });
    }
    if (claims.length > 0) this.#settle(claims);
  }

  /** Reports whether all claims hold, and remembers the results up to the first that does not. */
  #settle(claims: readonly Claim[]): boolean {
    const hold = this.#hold(claims);
    if (hold || claims.length === 1) {
      for (const { name } of claims) this.#known.set(name, hold);
      return hold;
    }
    const half = claims.length >> 1;
    return this.#settle(claims.slice(0, half)) && this.#settle(claims.slice(half));
  }

  /** Without the random weights, two false signatures could cancel each other. */
  #hold(claims: readonly Claim[]): boolean {
    const weights = claims.map(() => 1n + bytesToNumberBE(crypto.getRandomValues(new Uint8Array(16))));
    const sum = (part: "signature" | "message") =>
      mulAddUnsafe(
        G1.Point,
        claims.map((claim) => claim[part]),
        weights,
      );
    const product = bls12_381.pairingBatch([
      { g1: sum("signature").negate(), g2: G2.Point.BASE },
      { g1: sum("message"), g2: this.#key },
    ]);
    return fields.Fp12.eql(product, fields.Fp12.ONE);
  }
}
