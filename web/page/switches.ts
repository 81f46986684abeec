// The row of switches above the editor, and the files that the script may load.

import { button, byId, checkbox, element, present } from "./dom.ts";
import type { Catalog, Script } from "./protocol.ts";
import type { Workbench } from "./workbench.ts";

export function mountSwitches(catalog: Catalog, workbench: Workbench): void {
  const assumptions = catalog.assumptions.map(({ name, meaning }) => {
    const chip = checkbox([name], false, (isOn) => {
      const others = (workbench.script.switches.assume ?? []).filter((own) => own !== name);
      workbench.setSwitches({ assume: isOn ? [...others, name] : others });
    });
    chip.title = meaning;
    return { name, chip };
  });
  const choices = (
    [
      ["engine", "Engine", catalog.engines],
      ["cost", "Costs", catalog.costs],
      ["dialect", "Dialect", catalog.dialects],
    ] as const
  ).map(([key, title, names]) => {
    const select = element("select", {}, ...names.map((name) => element("option", {}, name)));
    select.addEventListener("change", () => workbench.setSwitches({ [key]: select.value }));
    return { key, names, select, label: element("label", { class: "choice" }, title, select) };
  });

  const extras = element("div", { class: "extras" });
  const chips = assumptions.map(({ chip }) => chip);
  byId("switches").append(
    element("fieldset", {}, element("legend", {}, "Assume"), ...chips),
    ...choices.map(({ label }) => label),
    extras,
  );
  workbench.onSettings = (script) => {
    for (const { name, chip } of assumptions) {
      (chip.control as HTMLInputElement).checked = script.switches.assume?.includes(name) ?? false;
    }
    for (const { key, names, select } of choices) {
      select.value = script.switches[key] ?? names[0] ?? "";
    }
    extras.replaceChildren(...present(extraButtons(script, workbench)));
  };
}

/** What else bears on the answers, each with a button that takes it away. */
function extraButtons({ files, switches }: Script, workbench: Workbench): (HTMLElement | false)[] {
  const closers = Object.keys(files).map((name) => {
    const { [name]: _, ...others } = files;
    return button(`${name} ×`, () => workbench.setFiles(others), { "aria-label": `Close ${name}` });
  });
  const off = switches.passesOff ?? [];
  const turnOn = () => workbench.setSwitches({ passesOff: [] });
  return [...closers, off.length > 0 && button(`without ${off.join(", ")} ×`, turnOn, { title: "Turn all passes on" })];
}
