// The browser's storage, which may be full or blocked. The page then says so once, and goes on.

import { tell } from "./messages.ts";

/** Other sites may share the host, as they do on GitHub Pages. */
const PREFIX = "pleat.";
const FULL =
  "The browser's storage is full, so your latest work is not kept. Delete a script under Scripts, or download what you need.";
const BLOCKED =
  "This browser does not let the page store anything, so your work is not kept. Download what you need before you leave.";

let hasWarned = false;

export class Store {
  readonly #open: () => Storage;

  constructor(open: () => Storage) {
    this.#open = open;
  }

  get(key: string): string | null {
    return this.#attempt((storage) => storage.getItem(PREFIX + key)) ?? null;
  }

  /** Says whether it was stored. */
  set(key: string, text: string): boolean {
    const isStored = this.#attempt((storage) => {
      storage.setItem(PREFIX + key, text);
      return true;
    });
    return isStored ?? false;
  }

  /** What is stored under `key`, if that is JSON. */
  read(key: string): unknown {
    try {
      return JSON.parse(this.get(key) ?? "null");
    } catch {
      return null;
    }
  }

  write(key: string, value: unknown): boolean {
    return this.set(key, JSON.stringify(value));
  }

  remove(key: string): void {
    this.#attempt((storage) => storage.removeItem(PREFIX + key));
  }

  /** What follows `start` in each key that begins with it. */
  keysAfter(start: string): string[] {
    const keys = this.#attempt((storage) => Object.keys(storage)) ?? [];
    const own = keys.filter((key) => key.startsWith(PREFIX + start));
    return own.map((key) => key.slice(PREFIX.length + start.length));
  }

  #attempt<Result>(use: (storage: Storage) => Result): Result | undefined {
    try {
      return use(this.#open());
    } catch (error) {
      if (!hasWarned) {
        hasWarned = true;
        tell(error instanceof DOMException && error.name === "QuotaExceededError" ? FULL : BLOCKED, "bad");
      }
      return undefined;
    }
  }
}

export const lasting = new Store(() => localStorage);
/** It lasts through a reload, and no other tab sees it. */
export const ofThisTab = new Store(() => sessionStorage);

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
