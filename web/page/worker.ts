// The engine's thread. It hands each request to the library, and the reply back.

import start, { Notebook } from "#engine";
import type { FromWorker, ToWorker } from "./protocol.ts";

let notebook: Promise<Notebook> | undefined;

async function answer(request: string): Promise<FromWorker> {
  try {
    const ready = await notebook;
    return ready ? { json: ready.handle(request) } : { crash: "it was not started" };
  } catch (error) {
    return { crash: error instanceof RangeError ? "it ran out of stack" : String(error) };
  }
}

self.addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if (typeof data === "string") {
    self.postMessage(await answer(data));
  } else {
    notebook = start({ module_or_path: data }).then(() => new Notebook());
  }
});
