// The script of verify.html.

import catalogue from "../../pages/text/offline.json" with { type: "json" };
import { QUICKNET } from "../src/beacon.js";
import { decodeText } from "../src/bytes.js";
import { Unreadable } from "../src/fault.js";
import { hasWebCrypto } from "../src/hash.js";
import { parsePolicy } from "../src/policy.js";
import { type Copy, MAX_RECORD_SIZE, parseRecord } from "../src/record.js";
import { type Trust, verify } from "../src/verify.js";
import { type Child, fill, find, html } from "./dom.js";
import { Report } from "./report/report.js";
import { item, list } from "./report/values.js";
import { clock, t } from "./report/words.js";
import { language, translator } from "./text.js";

const own = translator(catalogue);
const report = new Report();
const chainInput = find("#chain", HTMLInputElement);
const about = find("#about", HTMLElement);

const bytesOf = async (file: Blob) => new Uint8Array(await file.arrayBuffer());

/** A file that is picked, dropped or pasted. The way that was used last counts. */
class Source {
  readonly #picker: HTMLInputElement;
  readonly #area: HTMLTextAreaElement;

  constructor(readonly name: "record" | "policy") {
    this.#picker = find(`#${name}`, HTMLInputElement);
    this.#area = find(`#${name}-text`, HTMLTextAreaElement);
    this.#picker.addEventListener("change", () => this.#picked());
    this.#area.addEventListener("input", () => this.paste(this.#area.value));
  }

  drop(file: File): void {
    const transfer = new DataTransfer();
    transfer.items.add(file);
    this.#picker.files = transfer.files;
    this.#picked();
  }

  paste(text: string): void {
    if (this.#area.value !== text) this.#area.value = text;
    this.#picker.value = "";
    recheck();
  }

  #picked(): void {
    this.#area.value = "";
    recheck();
  }

  /** The file's bytes, the pasted text, or nothing if neither was given. */
  async read(): Promise<string | Uint8Array | undefined> {
    const file = this.#picker.files?.[0];
    if (file === undefined) return this.#area.value.trim() || undefined;
    if (file.size > MAX_RECORD_SIZE)
      throw new Unreadable(this.name, `it has over ${MAX_RECORD_SIZE >> 20} MiB`);
    return bytesOf(file).catch(() => {
      throw new Unreadable(this.name, "the file cannot be opened; pick it again");
    });
  }
}

const record = new Source("record");
const policy = new Source("policy");

/** Tells a dropped policy from a record by its first line. A folder counts as a record, and cannot be opened. */
async function sourceOf(file: File): Promise<Source> {
  const start = await bytesOf(file.slice(0, 4096)).then(decodeText, () => "");
  return /^\s*(#|(log|witness|quorum)\s)/.test(start) ? policy : record;
}

async function readTrust(): Promise<Trust> {
  const chains = chainInput.value
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const wrong = chains.find((chain) => !/^[0-9a-f]{64}$/.test(chain));
  if (wrong !== undefined) throw new Unreadable("chain", wrong.slice(0, 200));
  const file = await policy.read();
  return { chains, policy: file === undefined ? undefined : await parsePolicy(file) };
}

/** Says which game a record is of, as the server does on a game's own page. */
function introduce({ entries: [seal], log }: Copy): Child[] {
  if (seal.kind !== "seal") return [];
  const { number, length, score, players, house } = seal;
  const { chain, id } = log.genesis.beacon;
  const terms = length
    ? t("terms.match", { number, length, score: score?.join("–") ?? "" })
    : t("terms.money", { number });
  const player = (seat: 0 | 1) =>
    html(
      "span",
      {},
      html("span", { class: `checker seat${seat}` }),
      `${t(`seat.${seat}`)} `,
      html("span", { class: "quiet" }, players[seat], seat === house && ` (${t("seat.house")})`),
    );
  return [
    html("h2", {}, t("game.title", { id: seal.i })),
    html("p", { class: "players" }, player(0), player(1)),
    html("p", { class: "quiet" }, `${terms} · ${seal.server}/${seal.match} · ${clock(seal.t)}`),
    chain !== QUICKNET &&
      html(
        "p",
        { class: "banner", role: "note" },
        t(id === "rollbook-dev" ? "banner.dev" : "banner.other", { id }),
      ),
  ];
}

let changes = 0;
let checking = Promise.resolve();

async function check(isNewest: () => boolean): Promise<void> {
  if (!hasWebCrypto()) return report.excuse("insecure");
  const [file, trust] = await Promise.all([record.read(), readTrust()]);
  if (file === undefined) return report.clear(own("offline.waiting"), own("offline.waiting.why"));
  const result = await verify(parseRecord(file), trust);
  if (!isNewest()) return;
  const { copy, doubts } = result;
  const untrusted =
    copy && doubts.includes("chain") && list(item(own("offline.untrusted"), copy.log.genesis.beacon.chain));
  fill(about, ...(copy ? introduce(copy) : []), untrusted);
  await report.show(result);
  if (!(document.activeElement instanceof HTMLTextAreaElement || document.activeElement === chainInput)) {
    find("#verdict", HTMLElement).scrollIntoView({ block: "nearest" });
  }
}

/** Takes the verdict down at once, so that it never stands beside other input than its own. */
function recheck(): void {
  const change = ++changes;
  const isNewest = () => change === changes;
  const reset = () => {
    report.clear(t("state.checking"));
    about.replaceChildren();
  };
  reset();
  checking = checking.then(async () => {
    if (isNewest()) await check(isNewest).catch((error) => isNewest() && report.giveUp(error));
    if (!isNewest()) reset();
  });
}

function speak(code: string): void {
  document.documentElement.lang = code;
  document.title = `${own("offline.title")} · rollbook`;
  recheck();
}

chainInput.addEventListener("input", recheck);
find("#language", HTMLButtonElement).addEventListener("click", () =>
  speak(language() === "en" ? "ru" : "en"),
);

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0 || (event.target instanceof HTMLInputElement && event.target.type === "file"))
    return;
  event.preventDefault();
  const sources = await Promise.all(files.map(sourceOf));
  for (const [at, file] of files.entries()) sources[at]?.drop(file);
});
addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text");
  const inField = event.target instanceof HTMLTextAreaElement || event.target === chainInput;
  if (text && !inField) record.paste(text);
});

const wanted = [new URLSearchParams(location.search).get("lang") ?? "", ...navigator.languages];
speak(
  wanted.map((tag) => tag.slice(0, 2).toLowerCase()).find((code) => code === "en" || code === "ru") ?? "en",
);
