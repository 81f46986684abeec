// Makes elements. Text only ever goes in as text: nothing in the page parses markup.

import type { Spans } from "./protocol.ts";

export type Child = Node | string | null | undefined | false;
type Attributes = Record<string, string | number | boolean | undefined>;

function fill<Made extends Element>(made: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) {
      made.setAttribute(name, value === true ? "" : String(value));
    }
  }
  made.append(...present(children));
  return made;
}

export function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function shape<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A picture whose lengths are pixels at the usual size of text, and which grows with the text. */
export function picture(width: number, height: number, description: string, ...children: Child[]): SVGSVGElement {
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description };
  const svg = shape("svg", attributes, ...children);
  svg.style.setProperty("--width", String(width));
  return svg;
}

export function button(label: Child | Child[], onClick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const made = element("button", { type: "button", ...attributes }, ...[label].flat());
  made.addEventListener("click", onClick);
  return made;
}

export function checkbox(label: Child[], isOn: boolean, onChange: (isOn: boolean) => void): HTMLLabelElement {
  const input = element("input", { type: "checkbox", checked: isOn });
  input.addEventListener("change", () => onChange(input.checked));
  return element("label", { class: "chip" }, input, ...label);
}

export function spans(list: Spans): (Node | string)[] {
  return list.map(([style, text]) => {
    switch (style) {
      case "plain":
        return text;
      case "code":
        return element("code", {}, text);
      case "marked":
        return element("mark", {}, text);
      default:
        return element("span", { class: style }, text);
    }
  });
}

/** What follows an expression to give its type. */
export function ofType(type: string): HTMLElement {
  return element("span", { class: "type" }, ` : ${type}`);
}

export function plainText(list: Spans): string {
  return list.map(([, text]) => text).join("");
}

/** The names of those classes that are wanted. */
export function classes(wanted: Record<string, boolean>): string {
  return Object.keys(wanted)
    .filter((name) => wanted[name])
    .join(" ");
}

/** An element of `index.html`. */
export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

/** How many characters of code fit on a line of an answer in `pane`. */
export function columns(pane: HTMLElement): number {
  const SAMPLE = 20;
  const probe = element("span", {}, "0".repeat(SAMPLE));
  const line = element("pre", {}, probe);
  const card = element("div", { class: "card" }, line);
  pane.append(card);
  const count = (SAMPLE * line.clientWidth) / probe.getBoundingClientRect().width;
  card.remove();
  // Steps of four keep a scroll bar that comes and goes from changing it.
  return Number.isFinite(count) ? Math.min(Math.max(4 * Math.floor(count / 4), 32), 120) : 80;
}

export function download(name: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
