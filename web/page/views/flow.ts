// A control-flow graph, laid out by dagre. Lengths are in pixels.

import { Graph, layout } from "@dagrejs/dagre";
import { classes, element, picture, shape } from "../dom.ts";
import type { Block, BlockFacts } from "../protocol.ts";

const CHARACTER = 7.9;
const LINE = 19;
const PADDING = 9;
const ARROW = 6;
/** A longer set of facts goes on over several lines. */
const LONGEST_FACTS = 44;

interface Point {
  x: number;
  y: number;
}

interface Row {
  text: string;
  kind: string;
}

/** `rounds` are the facts of each block in every round. The layout has room for all, and shows those of `round`. */
export function flowFigure(blocks: Block[], rounds: BlockFacts[][] = [], round = 0): HTMLElement {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 34, edgesep: 16, marginx: 8, marginy: 4 });
  blocks.forEach((block, position) => {
    const versions = [rowsOf(block), ...rounds.map((facts) => rowsOf(block, facts[position]))];
    const longest = Math.max(...versions.flat().map((row) => row.text.length));
    const tallest = Math.max(...versions.map((rows) => rows.length));
    graph.setNode(String(position), { width: longest * CHARACTER + 2 * PADDING, height: tallest * LINE + PADDING });
    block.successors.forEach((successor, number) => {
      graph.setEdge(String(position), String(successor), {}, String(number));
    });
  });
  layout(graph);

  const edges = graph.edges().map((edge) => edgeShape(graph.edge(edge).points, Number(edge.w) <= Number(edge.v)));
  const boxes = blocks.map((block, position) => {
    const facts = rounds[round]?.[position];
    return boxShape(graph.node(String(position)), rowsOf(block, facts), facts?.isChanged ?? block.isMarked);
  });
  const { width, height } = graph.graph();
  const drawn = picture(width, height, description(blocks, rounds[round]), ...edges, ...boxes);
  const attributes = { class: "canvas", tabindex: 0, role: "group", "aria-label": "Control-flow graph" };
  return element("figure", { class: "flow" }, element("div", attributes, drawn));
}

function rowsOf(block: Block, facts?: BlockFacts): Row[] {
  const code = block.lines.map(({ text, isMarked }) => ({ text, kind: isMarked ? "added" : "code" }));
  const title = { text: block.title, kind: "title" };
  return facts ? [title, ...factRows("IN ", facts.in), ...code, ...factRows("OUT", facts.out)] : [title, ...code];
}

function factRows(label: string, set: string): Row[] {
  const lines = [`${label} `];
  for (const item of set.split(/(?<=,) /)) {
    const last = lines.pop() ?? "";
    const isFull = last.length > label.length + 1 && last.length + item.length > LONGEST_FACTS;
    lines.push(...(isFull ? [last, `     ${item}`] : [`${last} ${item}`]));
  }
  return lines.map((text) => ({ text, kind: "facts" }));
}

function boxShape(box: Point & { width: number; height: number }, rows: Row[], isChanged: boolean): SVGElement {
  const corner = `translate(${box.x - box.width / 2} ${box.y - box.height / 2})`;
  const texts = rows.map((row, number) =>
    shape("text", { class: row.kind, x: PADDING, y: (number + 1) * LINE }, row.text),
  );
  const outline = shape("rect", { width: box.width, height: box.height, rx: 6 });
  return shape("g", { class: classes({ block: true, changed: isChanged }), transform: corner }, outline, ...texts);
}

/** A curve through the middles of the stretches between `points`, with an arrow's head at its end. */
function edgeShape(points: Point[], leadsBack: boolean): SVGElement {
  const [start = { x: 0, y: 0 }, ...rest] = points;
  const end = rest.pop() ?? start;
  let path = `M${start.x} ${start.y}`;
  rest.forEach((bend, number) => {
    const next = rest[number + 1];
    const stop = next ? { x: (bend.x + next.x) / 2, y: (bend.y + next.y) / 2 } : end;
    path += `Q${bend.x} ${bend.y} ${stop.x} ${stop.y}`;
  });

  const last = rest.at(-1) ?? start;
  const degrees = (Math.atan2(end.y - last.y, end.x - last.x) * 180) / Math.PI;
  const head = shape("path", {
    class: "head",
    d: `M0 0l${-1.5 * ARROW} ${-ARROW / 1.5}v${ARROW / 0.75}z`,
    transform: `translate(${end.x} ${end.y}) rotate(${degrees})`,
  });
  return shape("g", { class: classes({ back: leadsBack }) }, shape("path", { class: "edge", d: path }), head);
}

function description(blocks: Block[], facts?: BlockFacts[]): string {
  const sentences = blocks.map((block, position) => {
    const rows = rowsOf(block, facts?.[position]).map((row) => row.text);
    const next = block.successors.map((successor) => blocks[successor]?.title).join(" or ");
    return `${rows.join("; ")}${next && `; then ${next}`}.`;
  });
  return sentences.join(" ");
}
