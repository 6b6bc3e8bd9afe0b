import type { Hex } from "../../bytes.js";

const ROUNDS_KEPT = 256;

/**
 * Lets all games that wait for one drand round share one request. One of them, the scout,
 * waits at the ledger for its anchor, and the rest wait for it.
 */
export class Rounds {
  readonly #scouts = new Map<number, Promise<Hex | undefined>>();

  /** Returns a round's signature once the ledger has it. If a scout finds none, another takes its place. */
  async signature(round: number, scout: () => Promise<Hex | undefined>): Promise<Hex | undefined> {
    for (let out = this.#scouts.get(round); out; out = this.#scouts.get(round)) {
      const signature = await out.catch(() => undefined);
      if (signature !== undefined) return signature;
    }
    let found: Hex | undefined;
    const back = scout()
      .then((signature) => {
        found = signature;
        return signature;
      })
      .finally(() => {
        if (found === undefined) this.#scouts.delete(round);
      });
    this.#scouts.set(round, back);
    const [oldest = round] = this.#scouts.keys();
    if (this.#scouts.size > ROUNDS_KEPT) this.#scouts.delete(oldest);
    return back;
  }
}
