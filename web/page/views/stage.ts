// The picture beside a list of steps: the graph of the step in hand. It is asked for once it is in sight.

import { element, present } from "../dom.ts";
import type { Inspection } from "../protocol.ts";
import { expressionFigure } from "./expression.ts";
import { flowFigure } from "./flow.ts";
import { notes, type Surroundings } from "./surroundings.ts";

export class Stage {
  readonly element = element("div", { class: "stage" });

  readonly #output: number;
  readonly #around: Surroundings;
  #wanted: { frame: number; text: HTMLElement | undefined } | undefined;
  #isInSight = false;

  constructor(output: number, around: Surroundings) {
    this.#output = output;
    this.#around = around;
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some((entry) => entry.isIntersecting)) {
          observer.disconnect();
          this.#isInSight = true;
          void this.#paint();
        }
      },
      { rootMargin: "200px" },
    );
    observer.observe(this.element);
  }

  /** `text` is where the frame's expression stands, so that its parts can be pointed at. */
  show(frame: number, text?: HTMLElement): void {
    this.#wanted = { frame, text };
    void this.#paint();
  }

  async #paint(): Promise<void> {
    const wanted = this.#wanted;
    if (!wanted || !this.#isInSight) {
      return;
    }
    const found = await this.#inspect(wanted.frame);
    if (wanted !== this.#wanted) {
      return;
    }
    if (typeof found === "string") {
      this.element.replaceChildren(...present(notes([found])));
    } else if (found.kind === "flow") {
      this.element.replaceChildren(flowFigure(found.blocks));
    } else {
      this.element.replaceChildren(expressionFigure(found, wanted.text));
    }
  }

  /** The frame's picture, or why there is none. */
  async #inspect(frame: number): Promise<Inspection | string> {
    const GONE = "The engine was stopped. Run this again to see its graph.";
    const { engine, generation } = this.#around;
    if (engine.generation !== generation) {
      return GONE;
    }
    const found = await engine.ask("inspect", { output: this.#output, frame }).catch(() => GONE);
    return found ?? "This is too large to draw.";
  }
}
