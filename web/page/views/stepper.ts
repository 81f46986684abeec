// Where the stepper stands, with a button for each move.

import { button, type Child, element, spans } from "../dom.ts";
import type { StepperView } from "../protocol.ts";
import { Stage } from "./stage.ts";
import { stepItem } from "./step.ts";
import { actionButtons, notes, type Surroundings } from "./surroundings.ts";

export function stepper(view: StepperView, output: number, around: Surroundings): Child[] {
  const { follow } = around;
  const made = view.frames.map((frame) => stepItem(frame, output, around).item);
  const now = element("pre", { class: "now" }, ...spans(view.now));
  const moves = view.moves.map(({ number, rule, change, statement }) => {
    const label = [
      element("span", { class: "number" }, String(number)),
      element("span", { class: "name" }, rule),
      element("code", {}, ...spans(change)),
    ];
    const move = follow
      ? button(label, () => follow(statement), { class: "move" })
      : element("div", { class: "move" }, ...label);
    return element("li", {}, move);
  });

  const stage = new Stage(output, around);
  stage.show(0);
  const choice = element(
    "div",
    {},
    now,
    moves.length > 0 && element("ol", { class: "moves", "aria-label": "Moves" }, ...moves),
    ...notes(view.notes),
    actionButtons(view.actions, around),
  );
  return [
    made.length > 0 && element("ol", { class: "steps" }, ...made),
    element("div", { class: "trace position" }, choice, element("div", { class: "side" }, stage.element)),
  ];
}
