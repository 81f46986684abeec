// An expression's graph. Pointing at a part, there or in its text, shows the part's type and facts.

import { classes, element, ofType, picture, present, shape } from "../dom.ts";
import type { ExpressionInspection, GraphNode } from "../protocol.ts";

const INVITATION = "Point at a part to see its type and facts.";

export function expressionFigure({ parts, pieces, graph }: ExpressionInspection, text?: HTMLElement): HTMLElement {
  const nodes = graph.nodes.map((node) => ({ parts: [node.part], painted: nodeShape(node) }));
  const stretches = pieces.map((piece) => ({
    parts: piece.parts,
    painted: element(piece.isMarked ? "mark" : "span", {}, piece.text),
  }));
  const whole = pieces.map((piece) => piece.text).join("");
  if (text?.textContent === whole) {
    text.replaceChildren(...stretches.map(({ painted }) => painted));
  }

  const caption = element("figcaption", { "aria-live": "polite" }, INVITATION);
  let pointed = -1;
  const pointAt = (number: number) => {
    pointed = number;
    for (const { parts, painted } of [...nodes, ...stretches]) {
      painted.classList.toggle("pointed", parts.includes(number));
    }
    const part = parts[number];
    const typed = part && element("code", {}, part.text, part.type && ofType(part.type));
    caption.replaceChildren(...present([typed ?? INVITATION, part?.facts && ` is ${part.facts}`]));
  };
  for (const { parts, painted } of [...nodes, ...stretches]) {
    painted.addEventListener("pointerenter", () => pointAt(parts.at(-1) ?? -1));
  }

  const edges = graph.edges.map((path) => shape("path", { class: "edge", d: path }));
  const drawn = picture(
    graph.width,
    graph.height,
    `The graph of ${whole}`,
    ...edges,
    ...nodes.map((node) => node.painted),
  );
  const label = "Graph. The up and down arrows go through its parts.";
  const canvas = element("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": label }, drawn);
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const next = event.key === "ArrowDown" ? pointed + 1 : Math.max(pointed, 0) - 1;
      pointAt((next + parts.length) % parts.length);
    }
  });
  return element("figure", { class: "graph" }, canvas, caption);
}

function nodeShape(node: GraphNode): SVGElement {
  const kinds = classes({ node: true, changed: node.isMarked, shared: node.isShared });
  return shape(
    "g",
    { class: kinds, transform: `translate(${node.centre} ${node.top})` },
    shape("rect", { x: -node.width / 2, width: node.width, height: node.height, rx: 7 }),
    shape("text", { y: 18 }, node.label),
    shape("text", { y: 33, class: "type" }, node.type),
  );
}
