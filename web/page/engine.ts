// The page's end of a worker. WebAssembly cannot be interrupted, so to stop it is to end the worker and start another.

import { plainText } from "./dom.ts";
import type { Complaint, Exchanges, FromWorker } from "./protocol.ts";

/** Why a request got no reply. */
export class Failure extends Error {
  readonly kind: "refused" | "stopped" | "crashed";
  readonly complaint: Complaint;

  constructor(kind: Failure["kind"], complaint: Complaint) {
    const parts = [complaint.message, complaint.help ?? []];
    super(parts.map(plainText).filter(Boolean).join("; "));
    this.kind = kind;
    this.complaint = complaint;
  }
}

function failure(kind: "stopped" | "crashed", message: string, help: string): Failure {
  const severity = kind === "stopped" ? "warning" : "error";
  return new Failure(kind, { severity, message: [["plain", message]], help: [["plain", help]] });
}

interface Waiting {
  resolve(reply: unknown): void;
  reject(reason: Failure): void;
}

/** Work that takes longer than this many milliseconds counts as long. */
const PATIENCE = 300;

export async function compileEngine(): Promise<WebAssembly.Module> {
  const response = await fetch("pleat.wasm");
  if (!response.ok) {
    throw new Error(`the server answered ${response.status} for pleat.wasm`);
  }
  // Compiling from the stream would need the server to know the type of a .wasm file.
  return WebAssembly.compile(await response.arrayBuffer());
}

export class Engine {
  /** Is told when work has become long, and when it is over. */
  onLongWork: (isLong: boolean) => void = () => {};
  isLong = false;
  /** Goes up each time the engine loses what it knew. */
  generation = 0;

  readonly #module: WebAssembly.Module;
  #worker: Worker | undefined;
  /** The requests that have no reply yet, oldest first. */
  #waiting: Waiting[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  ask<Kind extends keyof Exchanges>(kind: Kind, fields: Exchanges[Kind][0]): Promise<Exchanges[Kind][1]> {
    this.#worker ??= this.#start();
    // Half of a surrogate pair is no text to the library.
    const wellFormed = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
    this.#worker.postMessage(JSON.stringify({ kind, ...fields }, wellFormed));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve: resolve as Waiting["resolve"], reject });
      if (this.#waiting.length === 1) {
        this.#timer = setTimeout(() => this.#setLong(true), PATIENCE);
      }
    });
  }

  stop(): void {
    this.#end(failure("stopped", "this was stopped", "your text is as you left it"));
  }

  #start(): Worker {
    const worker = new Worker("worker.js", { type: "module" });
    worker.postMessage(this.#module);
    worker.addEventListener("message", (event: MessageEvent<FromWorker>) => this.#receive(event.data));
    worker.addEventListener("error", () => this.#receive({ crash: "its worker did not load" }));
    return worker;
  }

  #receive(message: FromWorker): void {
    if ("crash" in message) {
      const help = "your text is intact, and the engine starts afresh; the pleat command has more room";
      this.#end(failure("crashed", `the engine broke down here: ${message.crash}`, help));
      return;
    }
    const waiting = this.#waiting.shift();
    if (this.#waiting.length === 0) {
      this.#setLong(false);
    }
    const { reply, refusal } = JSON.parse(message.json) as { reply?: unknown; refusal?: Complaint };
    if (refusal) {
      waiting?.reject(new Failure("refused", refusal));
    } else {
      waiting?.resolve(reply);
    }
  }

  #end(reason: Failure): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.generation += 1;
    this.#setLong(false);
    for (const waiting of this.#waiting.splice(0)) {
      waiting.reject(reason);
    }
  }

  #setLong(isLong: boolean): void {
    clearTimeout(this.#timer);
    if (this.isLong !== isLong) {
      this.isLong = isLong;
      this.onLongWork(isLong);
    }
  }
}
