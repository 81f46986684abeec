// A counterexample: the input, and both sides worked out with their bits.

import { type Child, classes, element, ofType, spans } from "../dom.ts";
import type { CounterexampleView, Observation } from "../protocol.ts";

export function counterexample({ heading, inputs, left, right, rest }: CounterexampleView): Child[] {
  const table = element(
    "table",
    { class: "counterexample" },
    element("caption", { class: "bad" }, heading),
    group("at", inputs, false),
    group("left side", left, true),
    group("right side", right, true),
  );
  return [table, rest.length > 0 && element("pre", {}, ...spans(rest))];
}

/** The last row of a side is the side itself. */
function group(title: string, observations: Observation[], isSide: boolean): Child {
  const rows = observations.map((seen, position) =>
    element(
      "tr",
      { class: classes({ whole: !isSide || position === observations.length - 1 }) },
      position === 0 && element("th", { scope: "rowgroup", rowspan: observations.length }, title),
      element("td", { class: "part" }, seen.expression, !isSide && ofType(seen.type)),
      element("td", { class: "value" }, seen.value),
      element("td", { class: "bits" }, ...spans(seen.bits)),
    ),
  );
  return rows.length > 0 && element("tbody", {}, ...rows);
}
