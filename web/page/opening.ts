// Opens files from the disk. The library says what each one is.

import type { Course } from "./course/course.ts";
import type { Engine } from "./engine.ts";
import { tell } from "./messages.ts";
import type { FileKind } from "./protocol.ts";
import type { Workbench } from "./workbench.ts";

/** In bytes. */
const LARGEST = 1 << 20;

interface Opened {
  name: string;
  text: string;
  is: FileKind;
}

/** Unlike `File.text`, this knows UTF-16 by its byte order mark. */
function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(reader.result as string));
    reader.addEventListener("error", () => reject(new Error(`${file.name} cannot be read`)));
    reader.readAsText(file);
  });
}

/** Files that are opened with a script or a lesson are there for it to load. */
export async function openFiles(files: File[], engine: Engine, workbench: Workbench, course: Course): Promise<void> {
  const opened: Opened[] = [];
  for (const file of files) {
    if (file.size > LARGEST) {
      throw new Error(`${file.name} passes the page's limit of 1 MiB; the pleat command can read it`);
    }
    const text = await textOf(file);
    opened.push({ name: file.name, text, is: await engine.ask("classify", { name: file.name, text }) });
  }

  const main = opened.find(({ is }) => is.kind === "lesson") ?? opened.find(({ is }) => is.kind === "script");
  const others = opened.filter((file) => file !== main && file.is.kind !== "progress");
  const texts = Object.fromEntries(others.map(({ name, text }) => [name, text]));
  for (const { name, text } of opened.filter(({ is }) => is.kind === "progress")) {
    await course.importProgress(text);
    tell(`The progress in ${name} is added to yours.`);
  }

  if (main?.is.kind === "lesson") {
    course.openFile({ name: main.name, text: main.text, files: texts });
  } else if (main?.is.kind === "script") {
    const switches = main.is.dialect ? { dialect: main.is.dialect } : {};
    workbench.open({ time: 0, script: { text: main.text, switches, files: texts } });
    location.hash = "workbench";
  } else if (others.length > 0) {
    workbench.setFiles({ ...workbench.script.files, ...texts });
    for (const { is } of others) {
      workbench.include(is.kind === "loaded" ? is.statement : "");
    }
    location.hash = "workbench";
  }
}
