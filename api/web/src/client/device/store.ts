/** Keeps a device's games, each as a list of texts that only grows. */
export interface Store {
  /** Returns all that was appended under a name. */
  load(name: string): Promise<readonly string[]>;
  /**
   * Adds a text, which is durable once this resolves to true. Unless the list has exactly `length` texts
   * it adds nothing and resolves to false, so that two tabs cannot give two values for one commitment.
   */
  append(name: string, length: number, text: string): Promise<boolean>;
}

/** Lasts as long as its process, which suits bots and tests. */
export class MemoryStore implements Store {
  readonly #lists = new Map<string, string[]>();

  async load(name: string): Promise<readonly string[]> {
    return [...(this.#lists.get(name) ?? [])];
  }

  async append(name: string, length: number, text: string): Promise<boolean> {
    const list = this.#lists.get(name) ?? [];
    if (list.length !== length) return false;
    list.push(text);
    this.#lists.set(name, list);
    return true;
  }
}

const TEXTS = "texts";

/** Keeps games in IndexedDB, where all tabs of a site share them. */
export class BrowserStore implements Store {
  readonly #name: string;
  #database: Promise<IDBDatabase> | undefined;

  constructor(name = "rollbook") {
    if (globalThis.indexedDB === undefined)
      throw new Error("there is no IndexedDB here; outside a browser, bring a Store of your own");
    this.#name = name;
  }

  async load(name: string): Promise<readonly string[]> {
    const request = await this.#transact("readonly", (texts) => texts.getAll(listOf(name)));
    return request.result;
  }

  async append(name: string, length: number, text: string): Promise<boolean> {
    const count = await this.#transact("readwrite", (texts) => {
      const count = texts.count(listOf(name));
      count.onsuccess = () => count.result === length && texts.add(text, [name, length]);
      return count;
    });
    return count.result === length;
  }

  /** Resolves once the transaction is on disk. */
  async #transact<T>(mode: IDBTransactionMode, use: (texts: IDBObjectStore) => T): Promise<T> {
    try {
      this.#database ??= this.#open();
      const transaction = (await this.#database).transaction(TEXTS, mode, { durability: "strict" });
      const result = use(transaction.objectStore(TEXTS));
      return await new Promise((resolve, reject) => {
        transaction.oncomplete = () => resolve(result);
        transaction.onabort = () => reject(transaction.error);
      });
    } catch (error) {
      this.#database = undefined; // A browser may close the database of a page that sleeps.
      throw error;
    }
  }

  #open(): Promise<IDBDatabase> {
    return new Promise((resolve, reject) => {
      const request = indexedDB.open(this.#name, 1);
      request.onupgradeneeded = () => request.result.createObjectStore(TEXTS);
      request.onerror = () => reject(request.error);
      request.onsuccess = () => {
        request.result.onversionchange = () => request.result.close();
        resolve(request.result);
      };
    });
  }
}

const listOf = (name: string) => IDBKeyRange.bound([name, 0], [name, Infinity]);
