// The scripts that the browser keeps, and the one that this tab has open.
//
// Each is stored under a key of its own, with a revision that changes at every save. A tab that finds
// another revision than its own saves under a new key, so two tabs never write over each other.

import { asScript } from "./link.ts";
import type { Script } from "./protocol.ts";
import { isRecord, lasting, ofThisTab } from "./storage.ts";

const SCRIPT = "script.";
const OPEN = "open";
const VERSION = 1;

export interface Kept {
  /** None until it is first changed, so that looking at an example leaves nothing behind. */
  id?: string;
  revision?: string;
  /** In milliseconds since 1970. */
  time: number;
  script: Script;
}

function asKept(value: unknown): Kept | undefined {
  const script = isRecord(value) && asScript(value.script);
  if (!script) {
    return undefined;
  }
  const { id, revision, time } = value;
  const kept = { time: Number(time) || 0, script };
  return typeof id === "string" && typeof revision === "string" ? { ...kept, id, revision } : kept;
}

/** The latest first. */
export function keptScripts(): Kept[] {
  const all = lasting.keysAfter(SCRIPT).map((id) => asKept(lasting.read(SCRIPT + id)));
  return all.filter((kept) => kept !== undefined).sort((a, b) => b.time - a.time);
}

export function discard(id: string): void {
  lasting.remove(SCRIPT + id);
}

/** What this tab had open before a reload, or else what was last changed in any. */
export function lastOpen(): Kept | undefined {
  return asKept(ofThisTab.read(OPEN)) ?? keptScripts()[0];
}

/** Says whether a reload will find it. */
export function noteOpen(kept: Kept): boolean {
  return ofThisTab.write(OPEN, kept);
}

function unique(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Stores `script` as what became of `earlier`. If the browser would not, the revision stays. */
export function save(earlier: Kept, script: Script): Kept {
  const stored = earlier.id === undefined ? undefined : asKept(lasting.read(SCRIPT + earlier.id));
  const isOwn = stored !== undefined && stored.revision === earlier.revision;
  const id = (isOwn ? earlier.id : undefined) ?? unique();
  const kept = { id, revision: unique(), time: Date.now(), script };
  const isStored = lasting.write(SCRIPT + id, { version: VERSION, ...kept });
  return isStored ? kept : { ...earlier, script };
}
