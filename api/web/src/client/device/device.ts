import { Beacons, QUICKNET } from "../../beacon.js";
import type { Chain, Seat } from "../../entry.js";
import { hasWebCrypto } from "../../hash.js";
import type { Terms } from "../terms.js";
import type { Finding } from "./finding.js";
import { Journal } from "./journal.js";
import { type Key, storedKey } from "./key.js";
import type { Store } from "./store.js";
import { Table } from "./table.js";

/** What an app brings. */
export interface DeviceConfig {
  /** Keeps each game across a reload. Use one for each site. */
  readonly store: Store;
  /** Is called with each new finding. */
  readonly report?: (finding: Finding, table: Table) => void;
  /**
   * The drand chain that the app trusts. The default is quicknet.
   * It belongs in the app: one that the game server sends proves nothing.
   */
  readonly chain?: Chain;
  /** Replaces `Date.now`. */
  readonly now?: () => number;
}

const quicknet: Chain = {
  chain: QUICKNET,
  key:
    "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451" +
    "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
  genesis: 1692803367,
  period: 3,
  group: "f477d5c89f21a17c863a7f937c6a6d15859414d2be09cd448d4279af331c5d3e",
  id: "quicknet",
};

/** A player's phone or computer. */
export class Device {
  readonly #config: DeviceConfig;
  readonly #beacons: Beacons;

  private constructor(config: DeviceConfig, beacons: Beacons) {
    this.#config = config;
    this.#beacons = beacons;
  }

  static async open(config: DeviceConfig): Promise<Device> {
    if (!config?.store)
      throw new Error("a device needs a store, or a reload would let the server ask for a second value");
    if (!hasWebCrypto()) throw new Error("there is no WebCrypto here; serve this page over HTTPS");
    return new Device(config, await Beacons.open(config.chain ?? quicknet));
  }

  /**
   * This device's signing key, which is made once and kept in the store. The log shows its public half,
   * so where pseudonyms are fresh for each match, give the match as `label` to get a fresh key too.
   */
  key(label = ""): Promise<Key> {
    return storedKey(this.#config.store, `key ${label}`);
  }

  /**
   * Takes a seat in the game that the player has agreed to, or returns to it after a reload.
   * With no key, the seat's values are unsigned.
   */
  async sit(terms: Terms, seat: Seat, key?: Key): Promise<Table> {
    if (seat !== 0 && seat !== 1) throw new Error(`a seat is 0 or 1, not ${JSON.stringify(seat)}`);
    const { store, report, now = Date.now } = this.#config;
    const place = { terms: structuredClone(terms), seat, key, beacons: this.#beacons };
    return new Table(await Journal.open(store, place), now, report);
  }
}
