// One step in a list: its rule, what it gave, and why. It can be opened for its working and its proof.

import { button, columns, element, spans } from "../dom.ts";
import { tellOf } from "../messages.ts";
import type { Frame } from "../protocol.ts";
import type { Surroundings } from "./surroundings.ts";

export interface StepItem {
  item: HTMLLIElement;
  /** Where its expression stands, if it has one. */
  text: HTMLElement | undefined;
}

export function stepItem(frame: Frame, output: number, around: Surroundings): StepItem {
  const text = frame.expression && element("code", { class: "expression" }, ...spans(frame.expression));
  const reason = [frame.was, frame.sentence].filter(Boolean).join(" ");
  const hasRemark = reason || frame.caution || frame.verdict;
  const item = element(
    "li",
    { class: "step" },
    element("span", { class: "number" }, frame.number?.toString()),
    element("span", { class: classesOfRule(frame) }, frame.rule),
    text,
    hasRemark &&
      element(
        "p",
        { class: "reason" },
        reason,
        frame.caution && element("span", { class: "caution" }, ` ${frame.caution}`),
        frame.verdict && element("span", { class: `verdict ${frame.verdict}` }, frame.verdict),
      ),
    frame.details && element("pre", { class: "details" }, ...spans(frame.details)),
  );
  if (frame.explain) {
    item.append(...explainer(frame.explain, output, around));
  }
  return { item, text };
}

function classesOfRule(frame: Frame): string {
  return frame.number === undefined ? "rule faint" : "rule name";
}

function explainer(statement: string, output: number, around: Surroundings): HTMLElement[] {
  const working = element("div", { class: "working", hidden: true });
  const toggle = async () => {
    working.hidden = !working.hidden;
    opener.ariaExpanded = String(!working.hidden);
    if (working.hasChildNodes()) {
      return;
    }
    if (around.engine.generation !== around.generation) {
      working.append("The engine was stopped. Run this again to open its steps.");
      return;
    }
    const outputs = await around.engine.ask("aside", { output, statement, width: columns(working) });
    working.replaceChildren(...outputs.map(around.paint));
  };
  const opener = button("Explain", () => void toggle().catch(tellOf), { class: "explain", "aria-expanded": "false" });
  return [opener, working];
}
