import { problemIn, Setback, Unanswered } from "./errors.js";

/** How to reach a ledger. */
export interface ConnectionConfig {
  /** The addresses of one log. When one fails, the next is tried. */
  readonly urls: readonly string[];
  /** What `rollbook token add` printed. Reading needs none. */
  readonly token?: string;
  /** The milliseconds that one try of a call may take. The default is 10 seconds. */
  readonly timeout?: number;
  /** The milliseconds that all tries of a call may take. The default is 2 minutes. */
  readonly patience?: number;
  /** Replaces the global `fetch`, say for a private certificate. */
  readonly fetch?: (url: string, request: RequestInit) => Promise<Response>;
}

const FIRST_DELAY = 20;
const LONGEST_DELAY = 2000;

/** A ledger's addresses, and the tries of each request to them. */
export class Connection {
  readonly timeout: number;
  readonly patience: number;
  readonly #urls: string[];
  readonly #token: string;
  readonly #fetch: NonNullable<ConnectionConfig["fetch"]>;
  /** Stops each request and pause in progress. Node warns of a leak if they all listen to one signal. */
  readonly #stops = new Set<() => void>();
  #closed = false;
  #current = 0;

  constructor({ urls, token = "", timeout = 10_000, patience = 120_000, fetch }: ConnectionConfig) {
    if (!Array.isArray(urls) || urls.length === 0) throw new Error("no ledger is named; give a list of urls");
    // A wrong URL is not quoted, since it may hold a password.
    const wrong = urls.findIndex((url) => !/^https?:\/\/[^\s/@]+(\/\S*)?$/i.test(url));
    if (wrong >= 0) throw new Error(`URL ${wrong + 1}: expected one like https://ledger.example`);
    this.#urls = urls.map((url) => url.replace(/\/+$/, ""));
    this.#token = token;
    this.#fetch = fetch ?? ((url, request) => globalThis.fetch(url, request));
    this.timeout = timeout;
    this.patience = patience;
  }

  close(): void {
    this.#closed = true;
    for (const stop of this.#stops) stop();
  }

  /** Calls `attempt` until it succeeds, fails for good, or patience runs out. */
  async retry<T>(attempt: () => Promise<T>, signal?: AbortSignal, patience = this.patience): Promise<T> {
    const deadline = performance.now() + patience;
    for (let delay = FIRST_DELAY; ; delay = Math.min(2 * delay, LONGEST_DELAY)) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Setback)) throw error;
        const pause = error.pause + delay * (0.5 + Math.random());
        if (performance.now() + pause > deadline)
          throw new Unanswered(`the ledger did not answer for ${patience} ms: ${error.message}`);
        await this.pause(pause, signal);
      }
    }
  }

  pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
    const untilStopped = (stopped: AbortSignal) =>
      new Promise<void>((resolve) => stopped.addEventListener("abort", () => resolve()));
    return this.#within(milliseconds, signal, untilStopped);
  }

  /** Makes one try of a GET, allowing for a ledger that first waits as long as a try may take. */
  get(path: string, signal?: AbortSignal): Promise<unknown> {
    return this.#within(2 * this.timeout, signal, (signal) => this.#request(path, { signal }));
  }

  /** Makes one try of a POST. */
  post(path: string, body: string): Promise<unknown> {
    const headers = { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" };
    return this.#within(this.timeout, undefined, (signal) =>
      this.#request(path, { method: "POST", headers, body, signal }),
    );
  }

  /** Runs a task under a signal that ends after a time, with the caller's, or when the client is closed. */
  async #within<T>(
    limit: number,
    signal: AbortSignal | undefined,
    task: (stopped: AbortSignal) => Promise<T>,
  ) {
    const check = () => {
      signal?.throwIfAborted();
      if (this.#closed) throw new Error("the client is closed");
    };
    check();
    const controller = new AbortController();
    const stop = () => controller.abort(new Error(`no answer in ${limit} ms`));
    const timer = setTimeout(stop, limit);
    signal?.addEventListener("abort", stop);
    this.#stops.add(stop);
    try {
      return await task(controller.signal).finally(check);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      this.#stops.delete(stop);
    }
  }

  /** Leaves a URL that has failed for the next one. */
  async #request(path: string, request: RequestInit): Promise<unknown> {
    const at = this.#current;
    let failed = false;
    try {
      const answer = await this.#exchange(this.#urls[at] + path, request);
      // In an array, a process that cannot reach the writer says so with status 200.
      failed = Array.isArray(answer) && answer.some((each) => each?.error?.code === "unavailable");
      return answer;
    } catch (error) {
      failed = error instanceof Setback;
      throw error;
    } finally {
      if (failed && at === this.#current) this.#current = (at + 1) % this.#urls.length;
    }
  }

  async #exchange(url: string, request: RequestInit): Promise<unknown> {
    // A redirect would turn a POST into a GET, or take a seed elsewhere.
    const response = await this.#fetch(url, { ...request, redirect: "manual" }).catch((error) => {
      throw new Setback(`${url}: ${error?.cause?.message || error?.message}`);
    });
    const { status, headers } = response;
    const body: unknown = await response.json().catch(() => undefined);
    if (status === 200 && body !== undefined) return body;
    const pause = retryAfter(headers.get("Retry-After") ?? "");
    const strange = `${url} answered with status ${status}, and not as a ledger does`;
    const passing = [200, 408, 429].includes(status) || status >= 500;
    throw problemIn(body, pause) ?? (passing ? new Setback(strange, pause) : new Error(strange));
  }
}

/** Reads both forms of RFC 9110, section 10.2.3, as milliseconds. */
function retryAfter(header: string): number {
  return /^\d+$/.test(header) ? 1000 * Number(header) : Math.max(Date.parse(header) - Date.now(), 0) || 0;
}
