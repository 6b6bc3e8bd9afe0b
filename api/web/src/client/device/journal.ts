import { readEntries } from "../command.js";
import type { Store } from "./store.js";
import { type Note, type Place, View } from "./view.js";

/** Keeps a view in a store, as its notes. It only grows, so saving costs the same however long the game is. */
export class Journal {
  view: View;
  readonly #store: Store;
  readonly #name: string;
  #length = 0;

  private constructor(store: Store, place: Place) {
    this.#store = store;
    this.#name = `${place.terms.match}/${place.terms.number}/${place.seat}`;
    this.view = new View(place);
  }

  static async open(store: Store, place: Place): Promise<Journal> {
    const journal = new Journal(store, place);
    await journal.#restore();
    return journal;
  }

  /**
   * Changes the view, and settles as the change did, but only once it is saved. If another tab has gone
   * on with the game, the change is dropped and made again on top of that tab's. Calls must not overlap.
   */
  async update<T>(change: (view: View) => Promise<T>): Promise<T> {
    for (;;) {
      const result = change(this.view);
      await Promise.allSettled([result]);
      if (await this.#save()) return result;
      await this.#restore(this.#length + 1);
    }
  }

  async #save(): Promise<boolean> {
    const { unsaved } = this.view;
    if (unsaved.length === 0) return true;
    const saved = await this.#store
      .append(this.#name, this.#length, JSON.stringify(unsaved))
      .catch((cause) => {
        throw new Error(`the game cannot be saved: ${cause}`, { cause });
      });
    if (!saved) return false;
    this.#length++;
    unsaved.length = 0;
    return true;
  }

  /** Lives through the notes again, which finds the same notices. */
  async #restore(least = 0): Promise<void> {
    const view = new View(this.view.place);
    try {
      const texts = await this.#store.load(this.#name);
      if (texts.length < least)
        throw new Error("a part of it is lost, so this device must give no more values");
      const notes = texts.flatMap((text): Note[] => JSON.parse(text));
      const entries = await readEntries(notes.flatMap((note) => ("entry" in note ? [note.entry] : [])));
      await view.place.beacons.checkAhead(entries.filter((entry) => entry.kind === "anchor"));
      const shown = entries.values();
      for (const note of notes) {
        if ("entry" in note) await view.take(shown.next().value ?? note.entry, note.held);
        else if ("sent" in note) view.send(note.sent);
        else view.find(note.alarm.kind, note.alarm.entry, note.alarm.detail);
      }
      this.#length = texts.length;
    } catch (cause) {
      throw new Error(`the saved state of ${this.#name} cannot be read: ${cause}`, { cause });
    }
    view.unsaved.length = 0;
    this.view = view;
  }
}
