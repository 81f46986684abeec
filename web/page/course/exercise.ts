// One exercise: its question, a field for the answer, and the hints and marks.

import { button, element, spans } from "../dom.ts";
import { tellOf } from "../messages.ts";
import type { Ending, LessonSource, Line, Question, Response } from "../protocol.ts";
import { type Place, paintOutput } from "../views/output.ts";
import { readWork, type Work, writeWork } from "./work.ts";

export class Exercise {
  readonly element: HTMLElement;
  readonly work: Work;

  readonly #question: Question;
  readonly #source: LessonSource;
  readonly #place: Place;
  readonly #end: (ending: Ending) => void;
  readonly #position = element("div");
  readonly #hints = element("div", { "aria-live": "polite" });
  readonly #marks = element("div", { class: "marks", "aria-live": "polite" });
  readonly #badge = element("span", { class: "badge", hidden: true }, "solved");

  constructor(question: Question, title: string, source: LessonSource, place: Place, end: (ending: Ending) => void) {
    this.#question = question;
    this.#source = source;
    this.#place = place;
    this.#end = end;
    this.work = readWork(source.name, question.name);

    const lines = question.lines.flatMap(({ label, code }) => [
      element("dt", {}, label),
      element("dd", {}, element("pre", {}, ...spans(code))),
    ]);
    const aids = [
      button("Hint", () => this.#send({ kind: "hint" })),
      button("Solution", () => this.#send({ kind: "solution" })),
      button("Skip", () => end("passed"), { class: "skip" }),
    ];
    this.element = element(
      "section",
      { class: "card exercise", "data-exercise": question.name },
      element("h2", {}, title, element("span", { class: "faint" }, question.name), this.#badge),
      element("p", {}, ...spans(question.text)),
      element("dl", {}, ...lines),
      question.isStepped ? this.#position : this.#form(),
      this.#marks,
      this.#hints,
      element("div", { class: "actions" }, ...aids),
    );
  }

  set isSolved(isSolved: boolean) {
    this.#badge.hidden = !isSolved;
  }

  /** Shows again what the student had before: the hints, the stepper's position, and the last mark. */
  async restore(): Promise<void> {
    const { lines, answer, isChecked } = this.work;
    const lastMove = lines.findLastIndex((line) => line.kind === "typed");
    if (this.#question.isStepped) {
      await this.#ask(lines.slice(0, lastMove + 1));
    } else if (isChecked) {
      await this.#ask([{ kind: "typed", text: answer }]);
    }
    const hints = lines.filter((line) => line.kind === "hint");
    for (let count = 1; count <= hints.length; count += 1) {
      await this.#ask(hints.slice(0, count));
    }
  }

  #form(): HTMLFormElement {
    const field = element("textarea", { rows: 1, spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
    const label = element("label", {}, element("span", { class: "note" }, ...spans(this.#question.form)), field);
    const form = element("form", {}, label, element("button", { class: "primary" }, "Check"));
    field.value = this.work.answer;
    field.addEventListener("input", () => this.#keep({ answer: field.value, isChecked: false }));
    field.addEventListener("keydown", (event) => {
      // Shift and Enter starts a line, for an answer that is a program.
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        form.requestSubmit();
      }
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (field.value.trim()) {
        this.#send({ kind: "typed", text: field.value });
      }
    });
    return form;
  }

  #keep(changed: Partial<Work>): void {
    writeWork(this.#source.name, this.#question.name, Object.assign(this.work, changed));
  }

  #send(line: Line): void {
    const lines = [...this.work.lines, line];
    const respond = async () => {
      const { responses, ending, moves } = await this.#ask(lines);
      const has = (kind: Response["kind"]) => responses.some((response) => response.kind === kind);
      if (has("hint")) {
        this.#keep({ lines });
      } else if (has("position")) {
        this.#keep({ lines, answer: moves });
        this.#position.querySelector<HTMLElement>("button.move, .actions button")?.focus();
      } else if (has("mark")) {
        this.#keep({ isChecked: true });
      }
      if (ending) {
        this.#end(ending);
      }
    };
    respond().catch(tellOf);
  }

  /** Shows the responses to the last of `lines`. */
  async #ask(lines: Line[]) {
    const { engine, width } = this.#place;
    const reply = await engine.ask("attempt", { source: this.#source, exercise: this.#question.name, lines, width });
    const marks: HTMLElement[] = [];
    for (const response of reply.responses) {
      if (response.kind === "position") {
        const place = { ...this.#placeNow(), follow: (text: string) => this.#send({ kind: "typed", text }) };
        this.#position.replaceChildren(...response.outputs.map((output) => paintOutput(output, place)));
      } else if (response.kind === "hint") {
        this.#hints.append(...this.#paint(response));
      } else {
        marks.push(...this.#paint(response));
      }
    }
    if (lines.at(-1)?.kind !== "hint" || marks.length > 0) {
      this.#marks.replaceChildren(...marks);
    }
    return reply;
  }

  #placeNow(): Place {
    return { ...this.#place, generation: this.#place.engine.generation };
  }

  #paint(response: Response): HTMLElement[] {
    if ("outputs" in response) {
      return response.outputs.map((output) => paintOutput(output, this.#placeNow()));
    }
    const label = element("strong", { class: response.style ?? "caution" }, response.label);
    const text = element(response.kind === "solution" ? "code" : "span", {}, ...spans(response.text));
    return [element("p", { class: `response ${response.kind}` }, label, response.label && " ", text)];
  }
}
