// A site with two devices, on the real ledger that ledger_test.go starts.

import assert from "node:assert/strict";
import {
  type Command,
  Device,
  type Finding,
  legalPlays,
  MemoryStore,
  type Table,
  type Terms,
} from "../../src/client/device.js";
import { Client, type Config, type Game, type Seat, Secret } from "../../src/client/server.js";

/** What the Go test says of its ledger. Its clock showed `clock.shown` at the machine's `clock.at`. */
export const ledger: {
  url: string;
  token: string;
  games: number;
  clock: { at: number; shown: number; speed: number };
} = JSON.parse(process.env.ROLLBOOK_TEST_LEDGER ?? assert.fail("run this with go test ./api/web"));

export const ledgerTime = () => ledger.clock.shown + (Date.now() - ledger.clock.at) * ledger.clock.speed;

const secret = Secret.random();

export const connect = (config?: Partial<Config>) =>
  Client.connect({ urls: [ledger.url], token: ledger.token, secret, ...config });

export const overTheWire = <T>(value: T): T => JSON.parse(JSON.stringify(value));

export const players = ["ann", "bob"] as const;

/** Longer than any test, also by the ledger's fast clock. */
export const ttl = 86_400;

/** A device whose clock stands still, so that no round is late however slow the machine is. */
export async function openPhone(client: Client, terms: Terms, seat: Seat, signs = true) {
  const phone = { time: 0, reported: [] as Finding[] };
  const device = await Device.open({
    store: new MemoryStore(),
    chain: client.genesis.beacon,
    now: () => phone.time,
    report: (finding) => phone.reported.push(finding),
  });
  const key = signs ? await device.key() : undefined;
  const sit = () => device.sit(terms, seat, key);
  return Object.assign(phone, { seat, sit, key: key?.publicKey ?? "", table: await sit() });
}

/** The seat on turn doubles before roll 4, and the other takes. */
function answer(table: Table, seat: Seat): Promise<Command> | undefined {
  const { next, seat: turn, n, awaited, mayDouble, board, dice } = table.state;
  if (turn === seat && mayDouble && n === 4) return table.cube("double");
  if (awaited.includes(seat)) return table.contribute();
  if (turn !== seat) return undefined;
  if (next === "cube") return table.cube("take");
  if (next === "roll") return table.roll();
  return dice && table.move(legalPlays(board, seat, dice)[0] ?? assert.fail());
}

/** Plays a game between two devices, to its end or until a resignation, and has both check its record. */
export async function playGame(client: Client, terms: Terms, rolls = Infinity) {
  const phones = await Promise.all([openPhone(client, terms, 0), openPhone(client, terms, 1)]);
  const game: Game = await client.seal({ ...terms, players, ttl, keys: [phones[0].key, phones[1].key] });
  for (;;) {
    await Promise.all(phones.map(({ table }) => table.receive(overTheWire(game.entries(table.after)))));
    const { next, seat, n } = game.state;
    if (next === undefined) break;
    if (next === "reveal") await game.finish();
    else if (next === "move" && n >= rolls) await game.resign(0, 1);
    else if (next === "anchor" || (next === "roll" && (terms.scheme !== "sealed" || seat === undefined)))
      await game.roll();
    else {
      const asked = phones.map(async ({ table, seat }) => {
        const command = await answer(table, seat);
        if (command) await game.relay(seat, overTheWire(command));
      });
      await Promise.all(asked);
    }
  }
  const record = await client.record(game.id);
  const [result] = await Promise.all(phones.map(({ table }) => table.checkRecord(record)));
  assert.deepEqual(
    phones.flatMap(({ reported }) => reported),
    [],
  );
  assert.ok(result);
  assert.deepEqual([result.verdict, result.precedence], ["verified", "signed"]);
  assert.deepEqual(
    result.copy?.entries.map(({ hash }) => hash),
    game.entries().map(({ hash }) => hash),
  );
  return game;
}
