import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { roundTime } from "../../src/beacon.js";
import { type FindingKind, legalPlays, type Terms } from "../../src/client/device.js";
import type { Entry, SealRequest, State } from "../../src/client/server.js";
import { connect, ledgerTime, openPhone, overTheWire, players, ttl } from "./site.js";

const client = await connect();
const other = "ab".repeat(32);
let matches = 0;

/**
 * A game server that logs on the real ledger, and shows the device in seat 0 whatever it likes.
 * That seat starts, so odd rolls are its own.
 */
async function openDesk(agreed: Partial<Terms>, sealed: Partial<SealRequest> = {}, signs = true) {
  const terms: Terms = { match: `cheat-${++matches}`, number: 1, scheme: "live", first: 0, ...agreed };
  const phone = await openPhone(client, terms, 0, signs);
  const request = { ...terms, players, ttl, keys: [phone.key, ""] as const, ...sealed };
  const game = await client.seal(request);
  const show = (entries: readonly object[] = game.entries()) => phone.table.receive(overTheWire(entries));
  const plays = ({ board, seat = 0, dice } = game.state) => legalPlays(board, seat, dice ?? assert.fail());

  /** Plays honestly up to a step. The entries of the last step before it are logged, but not yet shown. */
  async function playTo(next: State["next"], n: number) {
    for (let s = game.state; s.next !== next || s.n !== n; s = game.state) {
      await show();
      if (s.awaited.includes(0)) await game.relay(0, await phone.table.contribute());
      else if (s.awaited.includes(1)) await game.contribute(1, new Uint8Array(16));
      else if (s.next !== "move") await game.roll();
      else if (s.seat === 0) await game.relay(0, await phone.table.move(plays()[0] ?? []));
      else await game.move(plays()[0] ?? []);
    }
  }

  /** Plays to a roll's draw, and returns the player's value without logging it. */
  async function getValue(n: number) {
    await playTo("contribution", n);
    await show();
    return phone.table.contribute();
  }

  const newest = () => game.entries().at(-1) ?? assert.fail();
  const showEdited = (edit: object) => show([...game.entries().slice(0, -1), { ...newest(), ...edit }]);
  return { phone, request, game, show, plays, playTo, getValue, newest, showEdited };
}

const loaded = (roll: Entry) => roll.kind === "roll" && { dice: [(roll.dice[0] % 6) + 1, roll.dice[1]] };

type Desk = Awaited<ReturnType<typeof openDesk>>;

/** Requires a cheat to cause one finding, which is reported, outlasts a reload, and stops play if it is an alarm. */
function catches(
  name: string,
  kind: FindingKind,
  open: Parameters<typeof openDesk>,
  cheat: (desk: Desk) => Promise<unknown>,
) {
  test(name, async () => {
    const desk = await openDesk(...open);
    const { table, reported, sit } = desk.phone;
    const error = await cheat(desk).then(
      () => undefined,
      (error) => error,
    );
    assert.equal(error, table.alarm);
    assert.deepEqual(
      reported.map((finding) => finding.kind),
      [kind],
    );
    const reloaded = await sit();
    assert.deepEqual(reloaded.findings, reported);
    if (kind.startsWith("alarm/")) await assert.rejects(reloaded.contribute(), { kind });
  });
}

describe("the device catches a server that", { concurrency: true }, () => {
  catches("asks again for a value, and then under a new commitment", "alarm/rewritten", [{}], async (d) => {
    const value = await d.getValue(3);
    assert.deepEqual(await (await d.phone.sit()).contribute(), value);
    await d.show([{ ...d.game.entries().findLast(({ kind }) => kind === "roll"), next: other }]);
  });

  catches("changes the commitment in the seal", "alarm/rewritten", [{}], async (d) => {
    await d.getValue(1);
    await d.showEdited({ commitment: other });
  });

  catches("rolls with a seed that it did not commit to", "alarm/fault", [{}], async (d) => {
    await d.playTo("move", 1);
    await d.showEdited({ seed: other });
  });

  catches("doubles after it has the value", "alarm/after-value", [{ house: 1 }], async (d) => {
    await d.getValue(2);
    await d.game.cube("double");
    await d.show();
  });

  catches("changes its move after it has the value", "alarm/rewritten", [{ house: 1 }], async (d) => {
    await d.playTo("move", 2);
    const [first = [], second] = d.plays();
    await d.game.move(first);
    await d.showEdited({ play: second });
    await d.phone.table.contribute();
    await d.show();
  });

  catches("replaces the player's value", "alarm/forged", [{}, {}, false], async (d) => {
    await d.getValue(1);
    await d.game.contribute(0, new Uint8Array(16));
    await d.show();
  });

  catches("replaces the player's value with one by the server", "notice/replaced", [{}], async (d) => {
    await d.getValue(1);
    await d.game.away(0);
    await d.show();
  });

  catches("shows other dice than it logs", "alarm/fault", [{}], async (d) => {
    await d.playTo("move", 3);
    await d.showEdited({ ...loaded(d.newest()) });
  });

  catches(
    "shows other dice than it logs, in a sealed game",
    "alarm/record",
    [{ scheme: "sealed" }],
    async (d) => {
      await d.playTo("move", 1);
      await d.showEdited({ ...loaded(d.newest()) });
      await d.game.reveal({ end: "abort" });
      await d.phone.table.checkRecord(await client.record(d.game.id));
    },
  );

  catches("seals the game twice", "alarm/second-seal", [{}], async (d) => {
    await d.getValue(1);
    await d.show((await client.seal({ ...d.request, number: 2 })).entries());
  });

  catches("names the player's seat as the house", "alarm/terms", [{}, { house: 0 }, false], (d) => d.show());
  catches("does so in the terms too", "alarm/terms", [{ house: 0 }, {}, false], (d) => d.show());
  catches("leaves out the player's key", "alarm/terms", [{}, { keys: undefined }], (d) => d.show());
  catches("seals at another score", "alarm/terms", [{ length: 7 }, { score: [0, 5] }], (d) => d.show());

  catches("backdates a round", "notice/late", [{ scheme: "correspondence" }], async (d) => {
    await d.playTo("anchor", 1);
    const naming = d.newest();
    assert.ok(naming.kind === "contribution" && naming.round);
    await d.game.roll();
    // The device holds the entry only now that the round is out, whatever time the entry bears.
    while (ledgerTime() < roundTime(client.genesis.beacon, naming.round)) await setImmediate();
    d.phone.time = ledgerTime();
    await d.show();
    assert.match(d.phone.reported[0]?.detail ?? "", /not seen in time/);
  });

  catches("forges a beacon", "alarm/fault", [{ scheme: "correspondence" }], async (d) => {
    await d.playTo("move", 2);
    const [first, second] = d.game.entries().filter((entry) => entry.kind === "anchor");
    await d.show([{ ...second, signature: first?.signature }]);
  });

  catches("moves for the player", "alarm/forged", [{}], async (d) => {
    await d.playTo("move", 1);
    await d.game.move(d.plays()[0] ?? []);
    await d.show();
  });

  catches("makes an illegal move", "alarm/fault", [{}], async (d) => {
    await d.playTo("contribution", 3);
    await d.showEdited({ play: [] });
  });

  catches("ignores the player's double", "notice/lost-double", [{ scheme: "sealed" }], async (d) => {
    await d.playTo("roll", 3);
    await d.show();
    await d.phone.table.cube("double");
    await d.game.roll();
    await d.show();
  });

  catches("aborts when it has seen the roll", "notice/unrolled", [{}], async (d) => {
    await d.getValue(3);
    await assert.rejects(d.phone.table.cube("double"), { name: "NotDue" });
    await d.game.reveal({ end: "abort" });
    await d.show();
  });
});
