// Paints one answer, with its errors and warnings.

import { button, type Child, download, element, spans } from "../dom.ts";
import type { Complaint, Output, View } from "../protocol.ts";
import { counterexample } from "./counterexample.ts";
import { dataflow } from "./dataflow.ts";
import { flowFigure } from "./flow.ts";
import { stepper } from "./stepper.ts";
import { actionButtons, type Surroundings } from "./surroundings.ts";
import { optimization, trace } from "./trace.ts";

export type Place = Omit<Surroundings, "paint">;

export function paintOutput({ id, view, complaints, origin }: Output, place: Place): HTMLElement {
  const { engine, generation, width } = place;
  const paint = (other: Output) => paintOutput(other, { engine, generation, width });
  return element(
    "div",
    { class: "output", "data-kind": view?.kind },
    origin && element("p", { class: "origin" }, `${origin.place}  `, element("code", {}, ...spans(origin.statement))),
    ...complaints.map(paintComplaint),
    ...(view ? paintView(view, id, { ...place, paint }) : []),
  );
}

export function paintComplaint({ severity, message, help }: Complaint): HTMLElement {
  return element(
    "div",
    { class: `complaint ${severity}` },
    element("p", {}, element("strong", {}, `${severity}: `), ...spans(message)),
    help && element("p", { class: "help" }, ...spans(help)),
  );
}

function paintView(view: View, output: number, around: Surroundings): Child[] {
  switch (view.kind) {
    case "text":
      return [element("pre", {}, ...spans(view.spans))];
    case "note":
      return [element("p", { class: "note" }, ...spans(view.spans))];
    case "file":
      return [button(`Download ${view.name}`, () => download(view.name, view.text))];
    case "flow":
      return [flowFigure(view.blocks), actionButtons(view.actions, around)];
    case "trace":
      return trace(view, output, around);
    case "optimization":
      return optimization(view, output, around);
    case "stepper":
      return stepper(view, output, around);
    case "counterexample":
      return counterexample(view);
    case "dataflow":
      return dataflow(view);
  }
}
