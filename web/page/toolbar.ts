// The workbench's menus: examples, kept scripts, sharing and downloads.

import { button, byId, download, element } from "./dom.ts";
import type { Engine } from "./engine.ts";
import { dropLink, fragmentOf } from "./link.ts";
import { tellOf } from "./messages.ts";
import type { Catalog, Script } from "./protocol.ts";
import { discard, keptScripts } from "./shelf.ts";
import type { Workbench } from "./workbench.ts";

export function scriptOfText(text: string): Script {
  return { text, switches: {}, files: {} };
}

export function mountToolbar(catalog: Catalog, workbench: Workbench, engine: Engine): void {
  const open = (text: string) => {
    dropLink();
    workbench.open({ time: 0, script: scriptOfText(text) });
  };
  const handout = async (ending: string) => {
    download(`pleat.${ending}`, await engine.ask("transcript", { document: workbench.script, format: ending }));
  };

  menu("examples", () => catalog.examples.map(({ title, text }) => button(title, () => open(text))));
  menu("scripts", () => [button("New script", () => open("")), ...keptEntries(workbench)]);
  menu("downloads", () => [
    button("The script", () => download("script.pleat", workbench.script.text)),
    ...catalog.formats.map(({ name, ending }) =>
      button(`Answers as ${name}`, () => void handout(ending).catch(tellOf)),
    ),
  ]);
  byId("share").addEventListener("click", () => void share(workbench.script).catch(tellOf));
  byId("help").addEventListener("click", () => workbench.append(catalog.help));
}

/** Fills the <details> with this id whenever it opens, and closes it as a menu would. */
function menu(id: string, entries: () => HTMLElement[]): void {
  const details = byId(id) as HTMLDetailsElement;
  const list = details.appendChild(element("div", { class: "entries" }));
  const close = () => {
    details.open = false;
    details.querySelector("summary")?.focus();
  };
  details.querySelector("summary")?.addEventListener("click", () => list.replaceChildren(...entries()));
  list.addEventListener("click", close);
  details.addEventListener("keydown", (event) => event.key === "Escape" && close());
  for (const kind of ["pointerdown", "focusin"]) {
    document.addEventListener(kind, (event) => {
      details.open &&= event.composedPath().includes(details);
    });
  }
}

function keptEntries(workbench: Workbench): HTMLElement[] {
  return keptScripts().map((kept) => {
    const title = kept.script.text.trim().split("\n", 1)[0]?.slice(0, 40) || "(empty)";
    const time = new Date(kept.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = () => kept.id && confirm(`Delete "${title}" from this browser?`) && discard(kept.id);
    const open = () => {
      dropLink();
      workbench.open(kept);
    };
    return element(
      "div",
      { class: "kept" },
      button([title, element("small", {}, time)], open),
      button("×", remove, { "aria-label": `Delete ${title}` }),
    );
  });
}

async function share(script: Script): Promise<void> {
  const link = new URL(await fragmentOf(script), location.href).href;
  const field = byId("link") as HTMLInputElement;
  const copy = byId("copy");
  field.value = link;
  copy.textContent = "Copy";
  // Only a page from a secure address has a clipboard. The link is selected, to be copied by hand.
  copy.hidden = !window.isSecureContext;
  copy.onclick = () => {
    const done = () => copy.replaceChildren("Copied");
    navigator.clipboard.writeText(link).then(done, tellOf);
  };
  (byId("sharing") as HTMLDialogElement).showModal();
  field.select();
}
