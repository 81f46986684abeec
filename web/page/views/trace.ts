// A finished trace, of an expression or of a function: the steps, and the graph of the one in hand.

import { button, type Child, checkbox, element, ofType, spans } from "../dom.ts";
import type { HeldBack, OptimizationView, Steps, TraceView } from "../protocol.ts";
import { Pager } from "./pager.ts";
import { Stage } from "./stage.ts";
import { type StepItem, stepItem } from "./step.ts";
import { actionButtons, notes, type Surroundings } from "./surroundings.ts";

/** A longer list grows as it is gone through, so that a key never waits for a thousand steps to be painted. */
const FIRST_SHOWN = 40;

export function trace(view: TraceView, output: number, around: Surroundings): Child[] {
  const typed = element("code", {}, "= ", element("strong", {}, view.result), ofType(view.type));
  const result = element("p", { class: "result" }, typed, element("span", { class: "remark" }, view.remark));
  return [...notes(view.notes), steps(view, [result, ...notes([view.afterword])], output, around)];
}

export function optimization(view: OptimizationView, output: number, around: Surroundings): Child[] {
  const code = element("pre", {}, ...spans(view.result));
  const result = element("div", { class: "result" }, code, element("span", { class: "remark" }, view.remark));
  const ending = [result, actionButtons(view.actions, around)];
  return [...notes(view.notes), passes(view, around), steps(view, ending, output, around)];
}

/** The list of steps with `ending` below it, and the graph beside both. */
function steps(view: Steps, ending: Child[], output: number, around: Surroundings): HTMLElement {
  const { frames } = view;
  const list = element("ol", { class: "steps" });
  const items: StepItem[] = [];
  const more = button(`Show all ${frames.length - 1} steps`, () => paintUpTo(frames.length));
  const paintUpTo = (count: number) => {
    for (const frame of frames.slice(items.length, count)) {
      const position = items.length;
      const made = stepItem(frame, output, around);
      made.item.addEventListener("click", () => position !== pager.position && pager.goTo(position));
      items.push(made);
      list.append(made.item);
    }
    more.hidden = items.length === frames.length;
  };

  const stage = new Stage(output, around);
  const side = element("div", { class: "side" });
  const held = view.heldBack.map((note) => heldBack(note, around));
  const story = element("div", { class: "story" }, list, more, ...notes([view.omission]), ...ending, ...held);
  const area = element("div", { class: "trace", tabindex: -1 }, story, side);
  const pager = new Pager(frames.length, "step", (position) => {
    paintUpTo(Math.max(position + 1, FIRST_SHOWN));
    items.forEach(({ item }, own) => {
      item.ariaCurrent = own === position ? "step" : null;
    });
    // What has the focus may be about to go, and the arrow keys should go on working.
    if (area.contains(document.activeElement) && !pager.controls.contains(document.activeElement)) {
      area.focus({ preventScroll: true });
      items[position]?.item.scrollIntoView({ block: "nearest" });
    }
    stage.show(position, items[position]?.text);
    return position === 0 ? `Before step 1 of ${frames.length - 1}` : `Step ${position} of ${frames.length - 1}`;
  });
  side.append(pager.controls, stage.element);
  pager.listenIn(area);
  pager.goTo(0);
  return area;
}

function heldBack({ rule, text, needs }: HeldBack, { allow }: Surroundings): HTMLElement {
  const sentence = [element("strong", {}, "held back: "), element("span", { class: "name" }, rule), ` ${text}`];
  const canAllow = allow !== undefined && needs.length > 0;
  return element(
    "div",
    { class: "held-back" },
    element("p", {}, ...sentence, !canAllow && needs.length > 0 && ` It needs ${needs.join(" and ")}.`),
    canAllow && button(`Allow ${needs.join(" and ")}`, () => allow(needs)),
  );
}

function passes(view: OptimizationView, { switchPass }: Surroundings): Child {
  const chips = view.passes.map(({ name, steps, isOn }) => {
    const count = steps > 0 && element("span", { class: "count" }, String(steps));
    const chip = checkbox([name, count], isOn, (isOn) => switchPass?.(name, isOn));
    chip.querySelector("input")?.setAttribute("data-focus", name);
    return chip;
  });
  return switchPass && element("fieldset", { class: "passes" }, element("legend", {}, "Passes"), ...chips);
}
