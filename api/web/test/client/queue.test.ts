import assert from "node:assert/strict";
import { test } from "node:test";
import { Connection, type ConnectionConfig } from "../../src/client/server/connection.js";
import { Queue } from "../../src/client/server/queue.js";
import { Rounds } from "../../src/client/server/rounds.js";
import { Client } from "../../src/client/server.js";

const hash = "0".repeat(64);
const answer = ({ game }: { game: number }) => ({
  entry: { i: game + 1, t: 0, prev: hash, kind: "lapse", game, last: hash },
});
const problem = (code: string, status: number) => ({ code, status, detail: "no" });

type Reply = (commands: { game: number }[], signal: AbortSignal) => Response | Promise<Response>;

const honest: Reply = (commands) => Response.json(commands.map(answer));

const silent: Reply = (_, signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** A queue whose requests get the replies in turn, and then honest ones. */
function scripted(replies: Reply[], config: Partial<ConnectionConfig> = {}) {
  const requests: { host: string; size: number; at: number }[] = [];
  const connection = new Connection({
    urls: ["http://a.test/", "http://b.test"],
    fetch: async (url, { body, signal }) => {
      const commands = JSON.parse(String(body));
      requests.push({ host: new URL(url).host, size: commands.length, at: performance.now() });
      return (replies.shift() ?? honest)(commands, signal ?? assert.fail());
    },
    ...config,
  });
  const queue = new Queue(connection);
  const sendMany = (length: number) => Promise.all(Array.from({ length }, (_, game) => queue.send({ game })));
  return { connection, queue, requests, sendMany };
}

test("concurrent calls share arrays, and each gets its own answer", async () => {
  const { requests, sendMany } = scripted([]);
  for (const [game, [entry]] of (await sendMany(600)).entries()) assert.equal(entry?.i, game + 1);
  assert.deepEqual(
    requests.map(({ size }) => size),
    [500, 100],
  );
});

test("each kind of setback leads to the next URL", async () => {
  const { queue, requests } = scripted([
    () => Promise.reject(new TypeError("fetch failed")),
    () => new Response("<html>Bad Gateway", { status: 502 }),
    () => new Response('[{"entry":'),
    () => Response.json([{ error: problem("unavailable", 503) }]),
  ]);
  await queue.send({ game: 1 });
  assert.equal(requests.map(({ host }) => host[0]).join(""), "ababa");
});

test("Retry-After is obeyed", async () => {
  const busy = () =>
    Response.json(problem("overloaded", 429), { status: 429, headers: { "Retry-After": "1" } });
  const { queue, requests } = scripted([busy]);
  await queue.send({ game: 1 });
  const [first, second] = requests;
  assert.ok(first && second && second.at - first.at >= 1000);
});

test("a refusal is its own call's alone, and is not tried again", async () => {
  const mixed = () => Response.json([{ error: problem("order", 422) }, { error: problem("skipped", 424) }]);
  const { queue, requests } = scripted([mixed]);
  await Promise.all([assert.rejects(queue.send({ game: 1 }), { code: "order" }), queue.send({ game: 1 })]);
  assert.deepEqual(
    requests.map(({ size }) => size),
    [2, 1],
  );
});

test("a command that would have its whole array refused never joins one", async () => {
  const { queue, requests } = scripted([]);
  await assert.rejects(queue.send({ play: "x".repeat(20_000) }), { code: "too-large" });
  await assert.rejects(queue.send({ players: ["ann", "🎲".slice(0, 1)] }), { code: "invalid" });
  assert.equal(requests.length, 0);
});

test("an array that timed out goes again in smaller ones", async () => {
  const { requests, sendMany } = scripted([silent], { timeout: 100 });
  await sendMany(4);
  assert.deepEqual(
    requests.slice(0, 2).map(({ size }) => size),
    [4, 1],
  );
});

test("a call ends when patience runs out, or the client is closed", async () => {
  const impatient = scripted([silent], { timeout: 10, patience: 1 });
  await assert.rejects(impatient.queue.send({ game: 1 }), { name: "Unanswered" });
  const closing = scripted([
    (commands, signal) => {
      queueMicrotask(() => closing.connection.close());
      return silent(commands, signal);
    },
  ]);
  await assert.rejects(closing.queue.send({ game: 1 }), /closed/);
});

test("games that wait for one round share a scout, and outlast one that fails", async () => {
  const rounds = new Rounds();
  let scouts = 0;
  const scout = async () => (++scouts === 1 ? Promise.reject(new Error("lost")) : "ab");
  const results = await Promise.allSettled([1, 2, 3, 4].map(() => rounds.signature(7, scout)));
  assert.deepEqual(
    results.map((each) => each.status === "fulfilled" && each.value),
    [false, "ab", "ab", "ab"],
  );
  assert.equal(scouts, 2);
});

test("a mistake in the config is named", async () => {
  const fetch = async () => new Response("<html>", { status: 404 });
  const urls = ["http://a.test"];
  await assert.rejects(Client.connect({ urls: [], fetch }), /no ledger is named/);
  await assert.rejects(Client.connect({ urls: ["nats://a.test"], fetch }), /URL 1: expected/);
  await assert.rejects(Client.connect({ urls, token: "abc", fetch }), /rb_NAME/);
  await assert.rejects(Client.connect({ urls, fetch }), /found no ledger.*404/);
});
