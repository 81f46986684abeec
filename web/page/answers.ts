// The pane beside the editor: a card for each statement that has an answer.

import { button, element, plainText, spans } from "./dom.ts";
import type { Cell, Complaint } from "./protocol.ts";
import { type Place, paintComplaint, paintOutput } from "./views/output.ts";

export class Answers {
  readonly #pane: HTMLElement;
  /** One for each statement. That of a statement with no answer is hidden. */
  readonly #cards: HTMLElement[] = [];

  constructor(pane: HTMLElement) {
    this.#pane = pane;
  }

  /** The cards from `position` on stay until they are replaced, which keeps the pane from flickering. */
  outdateFrom(position: number): void {
    this.#cards.forEach((card, own) => {
      card.classList.toggle("outdated", own >= position);
    });
  }

  show(position: number, cell: Cell, place: Place, goToStatement: () => void): void {
    const label = `Go to ${plainText(cell.statement)}`;
    const heading = button(spans(cell.statement), goToStatement, { class: "statement", "aria-label": label });
    const outputs = cell.outputs.map((output) => paintOutput(output, place));
    const isSilent = cell.outputs.every((output) => !output.view && output.complaints.length === 0);
    this.#put(position, element("article", { class: "card", hidden: isSilent }, heading, ...outputs));

    // Of the positions that the stepper has passed through, only the steps are still of use.
    const isPosition = (card?: HTMLElement) => card?.querySelector(".position") != null;
    const earlier = this.#cards[position - 1];
    earlier?.classList.toggle("passed", isPosition(earlier) && isPosition(this.#cards[position]));
  }

  /** Shows why the statement at `position` has no answer, and drops all after it. */
  fail(position: number, complaint: Complaint, runAgain: () => void): void {
    this.#put(
      position,
      element("article", { class: "card" }, paintComplaint(complaint), button("Run again", runAgain)),
    );
    this.truncate(position + 1);
  }

  truncate(count: number): void {
    for (const card of this.#cards.splice(count)) {
      card.remove();
    }
    this.#cards.at(-1)?.classList.remove("passed");
  }

  #put(position: number, card: HTMLElement): void {
    const old = this.#cards[position];
    const focused = old?.contains(document.activeElement) ? document.activeElement : null;
    if (old) {
      old.replaceWith(card);
    } else {
      this.#pane.append(card);
    }
    this.#cards[position] = card;
    if (focused instanceof HTMLElement) {
      const alike = [...card.querySelectorAll<HTMLElement>("[data-focus]")];
      const twin = alike.find((control) => control.dataset.focus === focused.dataset.focus);
      (twin ?? card.querySelector("button"))?.focus({ preventScroll: true });
    }
  }

  /** Marks the card of the statement that the cursor is in, and brings it into sight within the pane. */
  point(position: number): void {
    this.#cards.forEach((card, own) => {
      card.classList.toggle("current", own === position);
    });
    const card = this.#cards[position];
    if (!card || card.hidden) {
      return;
    }
    const pane = this.#pane;
    const top = card.offsetTop - 16;
    const lowest = Math.min(top, top + card.offsetHeight + 32 - pane.clientHeight);
    pane.scrollTop = Math.max(Math.min(pane.scrollTop, top), lowest);
  }

  /** Gives the keyboard to the first move of a card, or else to the card. */
  focus(position: number): void {
    const card = this.#cards[position];
    (card?.querySelector<HTMLElement>("button.move") ?? card?.querySelector("button"))?.focus();
  }
}
