// A student's progress, stored as the text of `progress.json`. The library makes each change to it.

import type { Engine } from "../engine.ts";
import { tell } from "../messages.ts";
import type { Change, ProgressReply } from "../protocol.ts";
import { lasting } from "../storage.ts";

const KEY = "progress";

export interface Standing {
  solved: string[];
  /** The exercise after which the lesson goes on, if it was left halfway. */
  after?: string;
  finished: boolean;
}

export class Progress {
  onChange: () => void = () => {};
  latest: ProgressReply = { text: "", fault: null, lessons: [], next: null };

  readonly #engine: Engine;
  #standings = new Map<string, Standing>();
  /** Whether storage has failed, so that `latest` is all there is. */
  #isUnkept = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  standing(lesson: string): Standing {
    return this.#standings.get(lesson) ?? { solved: [], finished: false };
  }

  /** Makes `change` after all earlier ones. With none, it reads what is stored. */
  update(change?: Change): Promise<void> {
    const done = this.#queue.then(() => this.#update(change));
    this.#queue = done.catch(() => {});
    return done;
  }

  async #update(change?: Change): Promise<void> {
    const read = () => (this.#isUnkept ? this.latest.text : lasting.get(KEY));
    let stored: string | null;
    let reply: ProgressReply;
    // Another tab may have written meanwhile. Then the change is made again, to what it wrote.
    do {
      stored = read();
      reply = await this.#engine.ask("progress", change ? { stored, change } : { stored });
    } while (read() !== stored);

    if (reply.fault?.isNewer) {
      this.#isUnkept = true;
      tell(`Your progress is left as it is, and no more is kept: ${reply.fault.reason}.`, "bad");
    } else if (reply.fault) {
      this.#isUnkept = !lasting.set(`${KEY}.damaged-${Date.now()}`, stored ?? "");
      tell(`Your stored progress is set aside, since ${reply.fault.reason}.`, "bad");
    }
    if ((change || reply.fault) && !this.#isUnkept) {
      this.#isUnkept = !lasting.set(KEY, reply.text);
    }
    this.latest = reply;
    const { lessons } = JSON.parse(reply.text) as { lessons: Record<string, Standing> };
    this.#standings = new Map(Object.entries(lessons));
    this.onChange();
  }
}
