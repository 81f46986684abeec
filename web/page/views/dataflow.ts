// A dataflow problem: its sets on the blocks of the graph, round by round.

import { type Child, element, spans } from "../dom.ts";
import type { DataflowView } from "../protocol.ts";
import { flowFigure } from "./flow.ts";
import { Pager } from "./pager.ts";

export function dataflow({ problem, blocks, rounds }: DataflowView): Child[] {
  const facts = rounds.map((round) => round.facts);
  const stage = element("div", { class: "stage" });
  const pager = new Pager(rounds.length, "round", (round) => {
    const hadFocus = stage.contains(document.activeElement);
    stage.replaceChildren(flowFigure(blocks, facts, round));
    if (hadFocus) {
      stage.querySelector<HTMLElement>(".canvas")?.focus();
    }
    return rounds[round]?.title ?? "";
  });
  const side = element("div", { class: "side" }, pager.controls, stage);
  pager.listenIn(side);
  pager.goTo(0);
  return [element("div", { class: "rounds" }, side, element("pre", {}, ...spans(problem)))];
}
