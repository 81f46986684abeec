// Buttons and arrow keys that go back and forth through steps or rounds.

import { button, element } from "../dom.ts";

export class Pager {
  readonly controls: HTMLElement;
  position = 0;

  readonly #count: number;
  readonly #show: (position: number) => string;
  readonly #label = element("span", { class: "where", "aria-live": "polite" });
  readonly #back: HTMLButtonElement;
  readonly #forth: HTMLButtonElement;

  /** `show` paints a position, and says in words where that is. */
  constructor(count: number, noun: string, show: (position: number) => string) {
    this.#count = count;
    this.#show = show;
    this.#back = button("←", () => this.goTo(this.position - 1), { "aria-label": `Previous ${noun}` });
    this.#forth = button("→", () => this.goTo(this.position + 1), { "aria-label": `Next ${noun}` });
    this.controls = element("div", { class: "pager", hidden: count < 2 }, this.#back, this.#forth, this.#label);
  }

  goTo(position: number): void {
    this.position = Math.min(Math.max(position, 0), this.#count - 1);
    // A button that is disabled outright would lose the keyboard's focus.
    this.#back.ariaDisabled = String(this.position === 0);
    this.#forth.ariaDisabled = String(this.position === this.#count - 1);
    this.#label.textContent = this.#show(this.position);
  }

  /** Takes ←, →, Home and End while the focus is in `area`. */
  listenIn(area: HTMLElement): void {
    area.addEventListener("keydown", (event) => {
      const positions: Record<string, number> = {
        ArrowLeft: this.position - 1,
        ArrowRight: this.position + 1,
        Home: 0,
        End: this.#count - 1,
      };
      const position = positions[event.key];
      if (position !== undefined && !event.altKey && !event.metaKey && !event.defaultPrevented) {
        event.preventDefault();
        this.goTo(position);
      }
    });
  }
}
