// A script in a link's fragment, which no server sees.
//
// Version 1 is `#v1.` and then the script as JSON, in UTF-8, deflated (RFC 1951), in base64url.
// Links must open in every later release: add a version, and never change this one.

import type { Script, Switches } from "./protocol.ts";
import { isRecord } from "./storage.ts";

const VERSION = 1;
const LINK = /^#v(\d+)\.(.*)$/s;
/** In bytes. A short link could otherwise unpack into gigabytes. */
const LARGEST = 4 << 20;

export function isLink(fragment: string): boolean {
  return LINK.test(fragment);
}

/** Takes a link out of the address, where a reload would bring its script back. */
export function dropLink(): void {
  if (isLink(location.hash)) {
    history.replaceState(null, "", location.pathname + location.search);
  }
}

export async function fragmentOf(script: Script): Promise<string> {
  const deflated = new Blob([JSON.stringify(script)]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function scriptOf(fragment: string): Promise<Script> {
  const [, version, data = ""] = LINK.exec(fragment) ?? [];
  if (Number(version) > VERSION) {
    throw new Error(`this link is of version ${version}, which a later release of pleat made`);
  }
  const script = await unpacked(data).then(asScript, () => undefined);
  if (!script) {
    throw new Error("this link is cut short, damaged or too large, so it cannot be opened");
  }
  return script;
}

async function unpacked(data: string): Promise<unknown> {
  const binary = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > LARGEST) {
        stream.error(new RangeError("too large"));
      } else {
        stream.enqueue(chunk);
      }
    },
  });
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(inflated.pipeThrough(limit)).json();
}

/** `value` as a script, if it has a text. What else it has is kept if it is of the right shape. */
export function asScript(value: unknown): Script | undefined {
  if (!isRecord(value) || typeof value.text !== "string") {
    return undefined;
  }
  const isText = (item: unknown): item is string => typeof item === "string";
  const given = isRecord(value.switches) ? value.switches : {};
  const switches: Switches = {};
  for (const name of ["cost", "engine", "dialect"] as const) {
    if (isText(given[name])) {
      switches[name] = given[name];
    }
  }
  for (const name of ["assume", "passesOff"] as const) {
    if (Array.isArray(given[name])) {
      switches[name] = given[name].filter(isText);
    }
  }
  const files = Object.entries(isRecord(value.files) ? value.files : {});
  const texts = files.filter((file): file is [string, string] => isText(file[1]));
  return { text: value.text, switches, files: Object.fromEntries(texts) };
}
