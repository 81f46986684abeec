// What the page has to say outside any answer.

import { button, byId, element } from "./dom.ts";

/** Shows `text` until it is dismissed. Saying it again while it shows adds nothing. */
export function tell(text: string, tone: "plain" | "bad" = "plain"): void {
  const list = byId("messages");
  if ([...list.querySelectorAll("p")].some((shown) => shown.textContent === text)) {
    return;
  }
  const message = element("div", { class: `message ${tone}` }, element("p", {}, text));
  message.append(button("Dismiss", () => message.remove()));
  list.append(message);
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows why something could not be done. */
export function tellOf(error: unknown): void {
  const reason = reasonOf(error);
  tell(`${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`, "bad");
}
