import assert from "node:assert/strict";
import { test } from "node:test";
import { type Entry, type Game, legalPlays, Secret } from "../../src/client/server.js";
import { SCHEMES } from "../../src/entry.js";
import { connect, ledger, players, playGame, ttl } from "./site.js";

const client = await connect();
const value = new Uint8Array(16).fill(7);

async function collect(feed: AsyncIterable<Entry>, last = Infinity): Promise<Entry[]> {
  const entries = [];
  for await (const entry of feed) if (entries.push(entry) && entry.i >= last) break;
  return entries;
}

/** A client that keeps the commands of each request that it sends. */
async function watched() {
  const requests: { kind: string; seed?: string }[][] = [];
  const client = await connect({
    fetch(url, request) {
      if (request.body) requests.push(JSON.parse(String(request.body)));
      return fetch(url, request);
    },
  });
  return { client, requests };
}

test("a signed live game is played to its last checker, and verifies", async (t) => {
  const game = await playGame(client, { match: "whole", number: 1, scheme: "live", length: 7 });
  assert.equal(game.state.result?.end, "bearoff");
  t.diagnostic(`${game.state.n - 1} rolls`);
});

test("devices play the anchored schemes, with a double, in either custody", async () => {
  await Promise.all([
    playGame(client, { match: "anchored", number: 1, scheme: "sealed", custody: "server" }, 8),
    playGame(client, { match: "anchored", number: 2, scheme: "correspondence", first: 1 }, 2),
  ]);
});

/** Takes a game's next step with no device. */
function step(game: Game): Promise<Entry> {
  const {
    awaited: [giver],
    board,
    seat = 0,
    dice,
  } = game.state;
  if (giver !== undefined) return game.contribute(giver, value);
  return dice ? game.move(legalPlays(board, seat, dice)[0] ?? []) : game.roll();
}

test("each step is logged once, with answers dropped and requests repeated", async (t) => {
  let random = 1;
  const copies: Promise<unknown>[] = [];
  let dropped = 0;
  const unreliable = await connect({
    async fetch(url, request) {
      random = (random * 48_271) % 2_147_483_647;
      const fate = random % 6;
      if (fate === 0) copies.push(fetch(url, request).then((copy) => copy.text(), String));
      const response = await fetch(url, request);
      if (fate !== 1) return response;
      await response.text();
      throw new Error(`answer ${++dropped} is dropped`);
    },
  });
  const played = Array.from({ length: ledger.games }, async (_, k) => {
    const scheme = SCHEMES[k % 3];
    const custody = k % 2 ? "server" : "ledger";
    const game = await unreliable.seal({ match: `lossy-${k}`, number: 1, scheme, custody, players, ttl });
    while (game.state.n <= 8) await step(game);
    await game.resign(0, 1);
    assert.deepEqual(await collect(unreliable.followGame(game.id)), game.entries());
    return game.entries().length;
  });
  const steps = (await Promise.all(played)).reduce((a, b) => a + b);
  await Promise.all(copies);
  assert.ok(dropped > 0 && copies.length > 0);
  t.diagnostic(
    `${played.length} games, ${steps} entries; ${dropped} answers dropped, ${copies.length} requests repeated`,
  );
});

test("a game in server custody is resumed with its secret alone, and no refused call shows a seed", async () => {
  const { client: restarted, requests } = await watched();
  const terms = { match: "resumed", number: 1, scheme: "live", custody: "server", first: 0 } as const;
  const before = await client.seal({ ...terms, players, ttl });
  await assert.rejects(
    (await connect({ secret: Secret.random() })).resume(before.id),
    /secret that it was sealed/,
  );
  const game = await restarted.resume(before.id);
  await assert.rejects(game.roll(), { code: "order" });
  await assert.rejects(game.finish(), { code: "rules" });
  await assert.rejects(game.reveal({ end: "bearoff", winner: 0, points: 1 }), { code: "rules" });
  await assert.rejects(game.resign(0, 0), { code: "invalid" });
  assert.deepEqual(requests, []);

  await before.contribute(0, value);
  assert.equal((await game.roll()).kind, "roll");
  await game.reveal({ end: "abort" });
  await assert.rejects(before.move("24/23"), { name: "Refusal" });
  await before.sync();
  assert.deepEqual(before.entries(), game.entries());
});

test("concurrent games share arrays, and a roll that waits for its anchor holds up none", async () => {
  const { client, requests } = await watched();
  const seal = (number: number) =>
    client.seal({ match: "many", number, scheme: "live", first: 0, players, ttl });
  const [away, ...games] = await Promise.all(Array.from({ length: 40 }, (_, k) => seal(k + 1)));
  assert.ok(away && requests.length === 1);
  await away.away(0);
  const anchored = away.roll();
  await Promise.all(games.map((game) => game.contribute(0, value)));
  await anchored;
  assert.deepEqual(
    requests.filter((array) => array.some(({ kind }) => kind === "roll")).map(({ length }) => length),
    [1],
  );
  await Promise.all([away, ...games].map((game) => game.reveal({ end: "abort" })));
});

test("relay lets a player speak only for their own seat and game, and takes a repeat", async () => {
  const game = await client.seal({ match: "relay", number: 1, scheme: "live", first: 0, players, ttl });
  const command = { kind: "contribution", game: game.id, n: 1, seat: 0, value: "ab".repeat(16) };
  await assert.rejects(game.relay(1, command), { code: "forbidden" });
  for (const change of [{ by: "server" }, { game: 1e6 }, { kind: "reveal" }])
    await assert.rejects(game.relay(0, { ...command, ...change }), { code: "forbidden" });
  for (const bad of [null, "roll", { ...command, valeu: "ab" }])
    await assert.rejects(game.relay(0, bad), { code: "invalid" });
  const entry = await game.relay(0, command);
  const roll = { kind: "roll", game: game.id, n: 1 };
  await assert.rejects(game.relay(1, roll), { code: "forbidden" });
  assert.deepEqual(await game.relay(0, roll), await game.relay(0, roll));
  assert.deepEqual(await game.relay(0, command), entry);
  await game.reveal({ end: "abort" });
});

test("relay refuses the opponent's roll in a game that is behind the log", async () => {
  const game = await client.seal({ match: "behind", number: 1, scheme: "live", first: 0, players, ttl });
  const behind = await client.resume(game.id);
  while (game.state.n < 2 || game.state.next !== "roll") await step(game);
  const roll = { kind: "roll", game: game.id, n: 2 };
  assert.equal(behind.state.n, 1);
  await assert.rejects(behind.relay(0, roll), { code: "forbidden" });
  assert.equal((await behind.relay(1, roll)).kind, "roll");
  await game.reveal({ end: "abort" });
});

test("feeds go on live, end with their game or their signal, and show the pseudonym", async () => {
  const game = await client.seal({ match: "feed", number: 1, scheme: "live", players, ttl, keys: ["", ""] });
  const stop = new AbortController();
  const stopped = assert.rejects(collect(client.followGame(game.id, game.id, stop.signal)), {
    name: "AbortError",
  });
  const followed = collect(client.followGame(game.id));
  await game.contribute(0, value);
  stop.abort();
  await stopped;
  const { i } = await game.reveal({ end: "abort" });
  const [seal] = await followed;
  assert.deepEqual(await followed, game.entries());
  assert.equal(seal?.kind === "seal" && seal.players[1], await client.pseudonym("bob"));
  assert.deepEqual(await collect(client.followGame(game.id, i)), []);
  assert.equal((await collect(client.follow(game.id), i)).length, i - game.id + 1);
});

test("a feed from which an entry is left out ends with a fault", async () => {
  for (const place of [0, 1]) {
    const holed = await connect({
      async fetch(url, request) {
        const page = await (await fetch(url, request)).json();
        page.entries?.splice(place, 1);
        return Response.json(page);
      },
    });
    await assert.rejects(collect(holed.follow()), { code: "chain", entry: place + 1 });
  }
});
