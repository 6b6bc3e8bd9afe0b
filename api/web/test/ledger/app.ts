// The page that browser_test.go drives: the device's half, with its browser store.

import { BrowserStore, Device, legalPlays } from "../../src/client/device.js";

async function start() {
  const device = await Device.open({ store: new BrowserStore() });
  const key = await device.key();
  const table = await device.sit({ match: "browser", number: 1, scheme: "live", house: 1 }, 0, key);

  /** Takes entries, and returns the player's next command. */
  async function answer(entries: unknown[]) {
    await table.receive(entries);
    const { board, dice } = table.state;
    return dice ? table.move(legalPlays(board, 0, dice)[0] ?? []) : table.contribute();
  }
  return { key, table, answer };
}

Object.assign(globalThis, { app: start() });
