// The course: the list of lessons, and the one that is open.

import { byId, columns, download, element, present } from "../dom.ts";
import { type Engine, Failure } from "../engine.ts";
import type { LessonSource } from "../protocol.ts";
import { isRecord, lasting } from "../storage.ts";
import { paintComplaint } from "../views/output.ts";
import { Lesson } from "./lesson.ts";
import { Progress } from "./progress.ts";

const FILE = "lesson.";

export function addressOf(lesson: string): string {
  return `#course/${encodeURIComponent(lesson)}`;
}

export class Course {
  readonly #engine: Engine;
  readonly #progress: Progress;
  readonly #tryOut: (text: string) => void;
  readonly #pane = byId("lesson");
  /** The teachers' files that have been opened, by name. */
  readonly #files = new Map<string, LessonSource>();
  #name: string | undefined;
  #lesson: Lesson | undefined;

  constructor(engine: Engine, tryOut: (text: string) => void) {
    this.#engine = engine;
    this.#tryOut = tryOut;
    this.#progress = new Progress(engine);
    this.#progress.onChange = () => {
      this.#paintList();
      this.#lesson?.markSolved();
    };
    for (const name of lasting.keysAfter(FILE)) {
      const stored = lasting.read(FILE + name);
      if (isRecord(stored) && typeof stored.text === "string") {
        this.#files.set(name, { name, text: stored.text, files: (stored.files ?? {}) as Record<string, string> });
      }
    }
    byId("export").addEventListener("click", () => download("progress.json", this.#progress.latest.text));
  }

  importProgress(text: string): Promise<void> {
    return this.#progress.update({ kind: "import", text });
  }

  openFile(source: LessonSource): void {
    this.#files.set(source.name, source);
    lasting.write(FILE + source.name, { version: 1, ...source });
    this.#name = undefined;
    if (location.hash === addressOf(source.name)) {
      dispatchEvent(new HashChangeEvent("hashchange"));
    }
    location.hash = addressOf(source.name);
  }

  /** Shows a lesson. Without a name, it is the one that is open, or else the one to go on with. */
  async show(asked?: string): Promise<void> {
    await this.#progress.update();
    const { lessons, next } = this.#progress.latest;
    const name = asked ?? this.#name ?? next ?? lessons[0]?.name ?? "";
    if (name === this.#name) {
      return;
    }
    this.#name = name;
    history.replaceState(null, "", addressOf(name));
    this.#paintList();

    const source = this.#files.get(name) ?? { name };
    const place = { engine: this.#engine, generation: this.#engine.generation, width: columns(this.#pane) };
    this.#pane.ariaBusy = "true";
    const found = await this.#engine.ask("lesson", { source, width: place.width }).catch((error: Failure) => error);
    if (name !== this.#name) {
      return;
    }
    this.#pane.ariaBusy = "false";
    if (found instanceof Failure) {
      this.#name = undefined;
      this.#pane.replaceChildren(element("h1", {}, name), paintComplaint(found.complaint));
      return;
    }

    const number = lessons.findIndex((lesson) => lesson.name === name) + 1;
    const following = number > 0 ? lessons[number] : undefined;
    const footer =
      following && element("a", { class: "primary", href: addressOf(following.name) }, `Next: ${following.title}`);
    this.#lesson = new Lesson(found.parts, { source, place, progress: this.#progress, tryOut: this.#tryOut, footer });
    const heading = element("h1", { tabindex: -1 }, found.title);
    const kicker = element("p", { class: "kicker" }, number > 0 ? `Lesson ${number} of ${lessons.length}` : name);
    this.#pane.replaceChildren(kicker, heading, this.#lesson.element);
    heading.focus();
    this.#pane.parentElement?.scrollTo(0, 0);
  }

  #paintList(): void {
    const entry = (name: string, title: string, exercises: string[]) => {
      const solved = this.#progress.standing(name).solved.filter((own) => exercises.includes(own)).length;
      const isDone = solved === exercises.length;
      const score = element("span", { class: isDone ? "score good" : "score" }, `${solved}/${exercises.length}`);
      const attributes = { href: addressOf(name), "aria-current": name === this.#name && "page" };
      return element("li", {}, element("a", attributes, element("span", {}, title), exercises.length > 0 && score));
    };
    const builtIn = this.#progress.latest.lessons.map(({ name, title, exercises }) => entry(name, title, exercises));
    const files = [...this.#files.keys()].sort().map((name) => entry(name, name, []));
    const lists = [element("ol", {}, ...builtIn), files.length > 0 && element("ul", {}, ...files)];
    byId("lessons").replaceChildren(...present(lists));
  }
}
