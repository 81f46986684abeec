// Light or dark, and a projector's size. Both are kept in the browser.

import { byId } from "./dom.ts";
import { isRecord, lasting } from "./storage.ts";

export function mountLook(): void {
  const stored = lasting.read("look");
  const look = isRecord(stored) ? stored : {};
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isOn = (name: "dark" | "large") => Boolean(look[name] ?? (name === "dark" && system.matches));
  const apply = () => {
    for (const name of ["dark", "large"] as const) {
      document.documentElement.dataset[name] = String(isOn(name));
      byId(name).ariaPressed = String(isOn(name));
    }
  };
  for (const name of ["dark", "large"] as const) {
    byId(name).addEventListener("click", () => {
      look[name] = !isOn(name);
      lasting.write("look", look);
      apply();
    });
  }
  system.addEventListener("change", apply);
  apply();
}
