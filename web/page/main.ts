// Starts the engine, puts the page's parts together, and follows the address.

import { Course } from "./course/course.ts";
import { byId } from "./dom.ts";
import { compileEngine, Engine } from "./engine.ts";
import { isLink, scriptOf } from "./link.ts";
import { mountLook } from "./look.ts";
import { reasonOf, tellOf } from "./messages.ts";
import { openFiles } from "./opening.ts";
import { lastOpen } from "./shelf.ts";
import { mountSwitches } from "./switches.ts";
import { mountToolbar, scriptOfText } from "./toolbar.ts";
import { Workbench } from "./workbench.ts";

const COURSE = /^#course(?:\/(.+))?$/;

/** On a phone, these start folded. */
function foldIfNarrow(): void {
  const narrow = matchMedia("(max-width: 760px)");
  const fold = () => {
    for (const details of document.querySelectorAll<HTMLDetailsElement>("details.folding")) {
      details.open = !narrow.matches;
    }
  };
  narrow.addEventListener("change", fold);
  addEventListener("hashchange", fold);
  fold();
}

function showScreen(name: "workbench" | "course"): void {
  for (const screen of ["workbench", "course"]) {
    byId(`${screen}-screen`).hidden = screen !== name;
    byId(`${screen}-tab`).ariaCurrent = screen === name ? "page" : null;
  }
}

function mountStopButton(engines: Engine[], onLongWork: () => void): void {
  for (const engine of engines) {
    engine.onLongWork = (isLong) => {
      byId("working").hidden = !engines.some((own) => own.isLong);
      if (isLong) {
        onLongWork();
      }
    };
  }
  byId("stop").addEventListener("click", () => {
    for (const engine of engines.filter((own) => own.isLong)) {
      engine.stop();
    }
  });
}

function mountFileChooser(open: (files: File[]) => Promise<void>): void {
  const chooser = byId("chooser") as HTMLInputElement;
  for (const opener of document.querySelectorAll(".open")) {
    opener.addEventListener("click", () => chooser.click());
  }
  chooser.addEventListener("change", () => {
    open([...(chooser.files ?? [])]).catch(tellOf);
    chooser.value = "";
  });
}

async function start(): Promise<void> {
  const module = await compileEngine();
  // Stopping one costs the others nothing.
  const [forScript, forCourse, forFiles] = [new Engine(module), new Engine(module), new Engine(module)];
  const catalog = await forScript.ask("catalog", {});

  const workbench = new Workbench(forScript);
  const course = new Course(forCourse, (text) => {
    workbench.open({ time: 0, script: scriptOfText(text) });
    location.hash = "workbench";
  });
  mountSwitches(catalog, workbench);
  mountToolbar(catalog, workbench, forFiles);
  mountStopButton([forScript, forCourse, forFiles], () => forScript.isLong && workbench.noticeLongWork());
  mountFileChooser((files) => openFiles(files, forFiles, workbench, course));

  const followAddress = async () => {
    const [isCourse, lesson] = COURSE.exec(location.hash) ?? [];
    showScreen(isCourse ? "course" : "workbench");
    if (isCourse) {
      await course.show(lesson && decodeURIComponent(lesson));
    } else if (isLink(location.hash)) {
      workbench.open({ time: 0, script: await scriptOf(location.hash) });
    }
  };
  addEventListener("hashchange", () => void followAddress().catch(tellOf));
  const linked = isLink(location.hash) ? await scriptOf(location.hash).catch(() => undefined) : undefined;
  showScreen("workbench");
  workbench.open(
    linked
      ? { time: 0, script: linked }
      : (lastOpen() ?? { time: 0, script: scriptOfText(catalog.examples[0]?.text ?? "") }),
  );
  byId("loading").remove();
  if (!linked) {
    await followAddress().catch(tellOf);
  }
}

mountLook();
foldIfNarrow();
start().catch((error: unknown) => {
  document.getElementById("loading")?.replaceChildren(`pleat could not start: ${reasonOf(error)}.`);
});
