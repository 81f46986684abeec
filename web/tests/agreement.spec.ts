// The page's answers are the command's, on every example and lesson.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import {
  answered,
  button,
  downloaded,
  exercise,
  expect,
  linkTo,
  marks,
  objects,
  pick,
  pleat,
  ROOT,
  test,
} from "./site.ts";

const EXAMPLES = join(ROOT, "examples");
const LESSONS = join(ROOT, "lessons");
/** What the page paints of an answer that the command prints in the same words, and in the same order. */
const SHARED = ".step > .rule.name, .step > .expression, .result strong, .result > pre, .move .name, .whole .value";

function read(folder: string, name: string): string {
  return readFileSync(join(folder, name), "utf8");
}

async function expectPainted(outputs: Locator, printed: string): Promise<void> {
  const squeezed = (text: string) => text.replace(/\s/g, "");
  let rest = squeezed(printed);
  for (const piece of await outputs.locator(SHARED).allTextContents()) {
    const start = rest.indexOf(squeezed(piece));
    expect(start, `the command prints ${piece}`).toBeGreaterThanOrEqual(0);
    rest = rest.slice(start);
  }
}

/** Runs `text` on both, and compares every field of every answer, and what the page paints. */
async function expectAgreement(page: Page, text: string, files = {}): Promise<void> {
  await page.goto("about:blank");
  await page.goto(linkTo({ text, files }));
  await answered(page);
  const expected = objects(pleat(["--json"], text, EXAMPLES));
  expect(expected.length).toBeGreaterThan(0);
  expect(objects(await downloaded(page, () => pick(page, "Download", "Answers as JSON")))).toEqual(expected);
  await expect(page.locator("#answers .output")).not.toHaveCount(0);
  await expectPainted(page.locator("#answers"), pleat([], text, EXAMPLES));
}

for (const name of readdirSync(EXAMPLES).filter((own) => own.endsWith(".pleat"))) {
  test(`the example ${name}`, async ({ page }) => {
    await expectAgreement(page, read(EXAMPLES, name), { "my-rules.rules": read(EXAMPLES, "my-rules.rules") });
  });
}

for (const name of readdirSync(join(EXAMPLES, "c"))) {
  test(`the example c/${name}`, async ({ page }) => {
    await expectAgreement(page, `:dialect c\n${read(join(EXAMPLES, "c"), name)}\n:opt\n`);
  });
}

/** The page's marks are the grader's. An exercise in the stepper is taken by clicking its moves. */
async function expectMarks(card: Locator, lesson: string, source: string): Promise<void> {
  const name = await card.getAttribute("data-exercise");
  await button(card, "Solution").click();
  const solution = (await card.locator(".solution code").textContent()) ?? "";
  if ((await card.getByRole("textbox").count()) === 0) {
    for (const move of solution.split(", ")) {
      const before = await card.locator(".now").elementHandle();
      await card
        .locator("button.move", { has: card.page().getByText(move, { exact: true }) })
        .first()
        .click();
      await card.page().waitForFunction((old) => !old?.isConnected, before);
    }
  } else {
    const fields = source.split(`exercise ${name}\n`)[1]?.split("\n\n")[0] ?? "";
    const wrong = [...fields.matchAll(/^ {2}wrong: (.*)\n(?! {3})/gm)].map(([, text = ""]) => text);
    for (const text of [...wrong, solution]) {
      await card.getByRole("textbox").fill(text);
      await button(card, "Check").click();
      const [mark] = marks(lesson, `${name}: ${text}\n`);
      await expect(card.locator(".response.mark")).toContainText(mark.reason.replaceAll("`", ""), { ignoreCase: true });
    }
  }
  await expect(card.getByText("solved", { exact: true })).toBeVisible();
}

for (const file of readdirSync(LESSONS)) {
  const lesson = file.replace(/^\d+-|\.lesson$/g, "");
  test(`the lesson ${lesson}`, async ({ page }) => {
    const source = read(LESSONS, file);
    await page.goto(`./#course/${lesson}`);
    for (const [, name = ""] of source.matchAll(/^exercise (.*)$/gm)) {
      await expectMarks(exercise(page, name), lesson, source);
    }
    await expect(page.locator("#lesson footer")).toBeVisible();

    const cards = page.locator(".parts > .card:not(.exercise)");
    await expectPainted(cards, pleat(["learn", lesson]));
    await expectAgreement(page, `${(await cards.locator("pre.statement").allTextContents()).join("\n")}\n`);
  });
}
