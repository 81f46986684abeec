// What a view can ask of the place where it is shown. A button whose deed is missing is left out.

import { button, type Child, element } from "../dom.ts";
import type { Engine } from "../engine.ts";
import type { Action, Output } from "../protocol.ts";

export interface Surroundings {
  engine: Engine;
  /** That of the engine when it gave the view. A later one has other answers under the same ids. */
  generation: number;
  /** In characters. */
  width: number;
  /** Paints what a view has asked the engine for. */
  paint(output: Output): HTMLElement;
  /** Runs a statement after the one that gave the view. */
  follow?: (statement: string) => void;
  allow?: (assumptions: string[]) => void;
  switchPass?: (name: string, isOn: boolean) => void;
}

export function actionButtons(actions: Action[], { follow }: Surroundings): Child {
  if (!follow || actions.length === 0) {
    return null;
  }
  const buttons = actions.map(({ label, statement }) => button(label, () => follow(statement)));
  return element("div", { class: "actions" }, ...buttons);
}

export function notes(texts: (string | null)[]): Child[] {
  return texts.map((text) => text && element("p", { class: "note" }, text));
}
