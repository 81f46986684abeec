// One lesson: its paragraphs, its statements with their answers, and its exercises.
//
// As at the prompt, a built-in lesson stops at each exercise, since what follows may give the answer away.
// A teacher's file is shown whole.

import { button, download, element, plainText, spans } from "../dom.ts";
import { tellOf } from "../messages.ts";
import type { Ending, LessonPart, LessonSource, Question } from "../protocol.ts";
import { type Place, paintOutput } from "../views/output.ts";
import { Exercise } from "./exercise.ts";
import type { Progress } from "./progress.ts";

export interface Setting {
  source: LessonSource;
  place: Place;
  progress: Progress;
  /** Opens statements in the workbench. */
  tryOut(text: string): void;
  /** What comes after the last part. */
  footer: HTMLElement | undefined;
}

export class Lesson {
  readonly element = element("div", { class: "parts" });

  readonly #parts: LessonPart[];
  readonly #questions: Question[];
  readonly #setting: Setting;
  readonly #exercises = new Map<string, Exercise>();
  #shown = 0;

  constructor(parts: LessonPart[], setting: Setting) {
    this.#parts = parts;
    this.#questions = parts.filter((part) => part.kind === "exercise");
    this.#setting = setting;
    const { solved, after, finished } = setting.progress.standing(setting.source.name);
    const isPassed = (part: LessonPart) =>
      part.kind === "exercise" && (part.name === after || solved.includes(part.name));
    const isWhole = finished || setting.source.text !== undefined;
    this.#showPast(isWhole ? parts.length : parts.findLastIndex(isPassed));
  }

  /** Shows the parts up to the first exercise after `position`. */
  #showPast(position: number): void {
    const next = this.#parts.findIndex((part, own) => own > position && part.kind === "exercise");
    const count = next < 0 ? this.#parts.length : next + 1;
    const isFirstAtEnd = next < 0 && !this.element.classList.contains("whole");
    for (const part of this.#parts.slice(this.#shown, count)) {
      this.element.append(this.#paint(part, this.#shown));
      this.#shown += 1;
    }
    this.markSolved();
    if (isFirstAtEnd) {
      this.element.classList.add("whole");
      this.element.append(this.#footer());
    }
  }

  markSolved(): void {
    const { solved } = this.#setting.progress.standing(this.#setting.source.name);
    for (const [name, exercise] of this.#exercises) {
      exercise.isSolved = solved.includes(name);
    }
  }

  #paint(part: LessonPart, position: number): HTMLElement {
    const { source, place, tryOut } = this.#setting;
    if (part.kind === "paragraph") {
      return element("p", {}, ...spans(part.text));
    }
    if (part.kind === "statement") {
      const soFar = this.#parts
        .slice(0, position + 1)
        .flatMap((own) => (own.kind === "statement" ? [plainText(own.statement)] : []));
      const outputs = part.outputs.filter((output) => output.view?.kind !== "note" || output.complaints.length > 0);
      return element(
        "div",
        { class: outputs.length > 0 ? "card" : "card bare" },
        outputs.length > 0 &&
          button("Try it", () => tryOut(`${soFar.join("\n")}\n`), {
            class: "try",
            title: "Open the lesson so far in the workbench",
          }),
        element("pre", { class: "statement" }, ...spans(part.statement)),
        ...outputs.map((output) => paintOutput(output, place)),
      );
    }

    const title = `Exercise ${this.#questions.indexOf(part) + 1} of ${this.#questions.length}`;
    const exercise = new Exercise(
      part,
      title,
      source,
      place,
      (ending) => void this.#pass(part, position, ending).catch(tellOf),
    );
    this.#exercises.set(part.name, exercise);
    exercise.restore().catch(tellOf);
    return exercise.element;
  }

  async #pass(question: Question, position: number, ending: Ending): Promise<void> {
    const { progress, source } = this.#setting;
    const lesson = source.name;
    this.#showPast(position);
    const passed = progress.update({ kind: "pass", lesson, exercise: question.name, isSolved: ending === "solved" });
    const isOver = this.element.classList.contains("whole");
    await Promise.all([passed, isOver && progress.update({ kind: "finish", lesson })]);
  }

  #footer(): HTMLElement {
    const { source, place, footer } = this.#setting;
    const handIn = async () => {
      const answers = [...this.#exercises].map(([name, exercise]) => [name, exercise.work.answer]);
      const text = await place.engine.ask("answerFile", { source, answers: Object.fromEntries(answers) });
      download(`${source.name.replace(/\.[^.]*$/, "")}-answers.txt`, text);
    };
    const hasQuestions = this.#questions.length > 0;
    return element(
      "footer",
      { class: "actions" },
      footer,
      hasQuestions && button("Download my answers", () => void handIn().catch(tellOf)),
    );
  }
}
