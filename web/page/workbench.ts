// The editor and its answers: runs the script again at every change, and keeps it.

import { Answers } from "./answers.ts";
import { byId, columns, ofType } from "./dom.ts";
import { Editor } from "./editor.ts";
import { type Engine, Failure } from "./engine.ts";
import { dropLink, fragmentOf } from "./link.ts";
import type { Mark, Script, Switches } from "./protocol.ts";
import { type Kept, noteOpen, save } from "./shelf.ts";
import type { Place } from "./views/output.ts";

export class Workbench {
  /** Is told when the switches or the files have changed. */
  onSettings: (script: Script) => void = () => {};

  readonly #engine: Engine;
  readonly #editor: Editor;
  readonly #pane = byId("answers");
  readonly #answers = new Answers(this.#pane);
  #kept: Kept = { time: 0, script: { text: "", switches: {}, files: {} } };
  #width = 80;
  /** Where each statement starts and ends. */
  #places: [number, number][] = [];
  /** The statement that the engine is at, if it is running. */
  #running: number | undefined;
  /** The first offset that has changed since the run began, if any has. */
  #changedFrom: number | undefined;
  /** The card that gets the keyboard when the run is over. */
  #focusAfter: number | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#editor = new Editor(byId("editor"), {
      changed: (from) => this.#change({ text: this.#editor.text }, from),
      moved: () => this.#followCursor(),
      complete: (line, offset) => engine.ask("complete", { line, offset }).catch(() => null),
    });
    new ResizeObserver(() => {
      if (this.#pane.clientWidth > 0 && columns(this.#pane) !== this.#width) {
        this.#run(0);
      }
    }).observe(this.#pane);
  }

  get script(): Script {
    return this.#kept.script;
  }

  open(kept: Kept): void {
    this.#editor.open(kept.script.text);
    // The editor has made all line endings alike.
    this.#kept = { ...kept, script: { ...kept.script, text: this.#editor.text } };
    noteOpen(this.#kept);
    this.onSettings(this.script);
    this.#run(0);
  }

  setSwitches(changed: Switches): void {
    this.#change({ switches: { ...this.script.switches, ...changed } }, 0);
    this.onSettings(this.script);
  }

  setFiles(files: Script["files"]): void {
    this.#change({ files }, 0);
    this.onSettings(this.script);
  }

  /** Adds a statement at the end, unless the script has it. */
  include(statement: string): void {
    if (!this.script.text.includes(statement)) {
      this.append(statement);
    }
  }

  append(statement: string): void {
    this.#editor.addAfter(this.script.text.length, statement);
  }

  /** The engine has been at one thing for long. If that is out of date, it is not waited for. */
  noticeLongWork(): void {
    const [, end = 0] = this.#places[this.#running ?? -1] ?? [];
    if (this.#running !== undefined && this.#changedFrom !== undefined && this.#changedFrom <= end + 1) {
      this.#engine.stop();
    }
  }

  #change(changed: Partial<Script>, from: number): void {
    const script = { ...this.script, ...changed };
    this.#kept = save(this.#kept, script);
    if (noteOpen(this.#kept)) {
      dropLink();
    } else {
      // The address can still carry the script through a reload.
      void fragmentOf(script).then((fragment) => script === this.script && history.replaceState(null, "", fragment));
    }
    this.#run(from);
  }

  #run(changedFrom: number): void {
    this.#changedFrom = Math.min(changedFrom, this.#changedFrom ?? changedFrom);
    if (this.#running === undefined) {
      void this.#runUntilCurrent();
    } else if (this.#engine.isLong) {
      this.noticeLongWork();
    }
  }

  async #runUntilCurrent(): Promise<void> {
    this.#pane.ariaBusy = "true";
    while (this.#changedFrom !== undefined) {
      this.#changedFrom = undefined;
      this.#running = 0;
      try {
        await this.#runOnce();
      } catch (error) {
        if (!(error instanceof Failure)) {
          this.#running = undefined;
          throw error;
        }
        if (this.#changedFrom === undefined) {
          this.#answers.fail(this.#running, error.complaint, () => this.#run(0));
        }
      }
    }
    this.#running = undefined;
    this.#pane.ariaBusy = "false";
    this.#followCursor();
    if (this.#focusAfter !== undefined) {
      this.#answers.focus(this.#focusAfter);
      this.#focusAfter = undefined;
    }
  }

  /** Runs the statements that have no answer yet. It gives up as soon as the script changes. */
  async #runOnce(): Promise<void> {
    if (this.#pane.clientWidth > 0) {
      this.#width = columns(this.#pane);
    }
    const { tokens, places, kept } = await this.#engine.ask("start", { document: this.script, width: this.#width });
    if (this.#changedFrom !== undefined) {
      return;
    }
    this.#places = places;
    this.#editor.showTokens(tokens);
    this.#answers.outdateFrom(kept.length);

    const marks: Mark[] = kept.flat();
    for (this.#running = kept.length; this.#running < places.length; this.#running += 1) {
      const position = this.#running;
      const cell = await this.#engine.ask("next", {});
      if (!cell) {
        break;
      }
      // The engine counts this cell as shown, so it is, even if the script has changed since.
      this.#answers.show(position, cell, this.#placeOf(position), () =>
        this.#editor.goTo(this.#places[position]?.[0] ?? 0),
      );
      marks.push(...cell.marks);
      if (this.#changedFrom !== undefined) {
        return;
      }
    }
    this.#answers.truncate(this.#running);
    this.#editor.showMarks(marks);
  }

  #placeOf(position: number): Place {
    return {
      engine: this.#engine,
      generation: this.#engine.generation,
      width: this.#width,
      follow: (statement) => {
        const [, end = 0] = this.#places[position] ?? [];
        this.#focusAfter = position + 1;
        this.#editor.addAfter(end, statement);
      },
      allow: (needed) =>
        this.setSwitches({ assume: [...new Set([...(this.script.switches.assume ?? []), ...needed])] }),
      switchPass: (name, isOn) => {
        const others = (this.script.switches.passesOff ?? []).filter((own) => own !== name);
        this.setSwitches({ passesOff: isOn ? others : [...others, name] });
      },
    };
  }

  #followCursor(): void {
    const offset = this.#editor.cursor;
    this.#answers.point(this.#places.findLastIndex(([start, end]) => start <= offset && offset <= end + 1));
    const show = (found: { text: string; type: string } | null) => {
      const parts = found ? [found.text, ofType(found.type)] : [];
      byId("cursor-type").replaceChildren(...parts);
    };
    this.#engine.ask("typeAt", { offset }).then(show, () => show(null));
  }
}
