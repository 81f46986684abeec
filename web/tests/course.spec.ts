// The course, as a student and as a teacher's class use it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { answer, button, downloaded, exercise, expect, marks, openFiles, ROOT, results, test } from "./site.ts";

const ASSIGNMENT = join(ROOT, "examples/assignment/week-1.exercises");

test("a lesson stops at an exercise, with hints and marks that outlast a reload", async ({ page }) => {
  await page.goto("./#course/searching");
  const first = exercise(page, "keep-the-lowest");
  await button(first, "Hint").click();
  await expect(first).toContainText("Hint 1 of 2");
  await answer(first, "x & (x - 1)");
  await expect(first.locator(".mark")).toContainText("at x = 1");
  await expect(page.locator(".exercise")).toHaveCount(1);

  await page.reload();
  await expect(first).toContainText("Hint 1 of 2");
  await expect(first.getByRole("textbox")).toHaveValue("x & (x - 1)");
  await answer(first, "-x & x");
  await expect(page.locator(".exercise")).toHaveCount(2);
  await expect(page.getByRole("link", { name: "Searching" })).toContainText("1/3");
  await page.reload();
  await expect(page.locator(".exercise")).toHaveCount(2);
});

test("two tabs add to the same progress, which is exported as progress.json", async ({ page, context }) => {
  const second = await context.newPage();
  await Promise.all([page.goto("./#course/searching"), second.goto("./#course/searching")]);
  await answer(exercise(page, "keep-the-lowest"), "x & -x");
  await expect(page.getByRole("link", { name: "Searching" })).toContainText("1/3");
  await button(exercise(second, "keep-the-lowest"), "Skip").click();
  await answer(exercise(second, "fool-the-search"), "x = 200");
  await expect(second.getByRole("link", { name: "Searching" })).toContainText("2/3");

  expect(JSON.parse(await downloaded(second, () => button(second, "Export progress").click()))).toEqual({
    version: 1,
    last: "searching",
    lessons: {
      searching: { solved: ["fool-the-search", "keep-the-lowest"], after: "fool-the-search", finished: false },
    },
  });
});

test("the command's progress.json can be imported", async ({ page }) => {
  const lessons = { types: { solved: ["mixed-signs"], after: "mixed-signs", finished: false } };
  await page.goto("./#course");
  await openFiles(page, { "progress.json": JSON.stringify({ version: 1, last: "types", lessons }) });
  await expect(page.getByRole("link", { name: "Types and promotion" })).toContainText("1/4");
});

test("damaged progress is set aside, and a later release's is left as it is", async ({ page }) => {
  const stored = () => page.evaluate(() => Object.values({ ...localStorage }));
  await page.goto("./");
  for (const [text, words] of [
    ['{"version": 1, "less', "set aside"],
    ['{"version": 99}', "later release"],
  ] as const) {
    await page.evaluate((own) => localStorage.setItem("pleat.progress", own), text);
    await page.goto("about:blank");
    await page.goto("./#course/searching");
    await expect(page.getByRole("alert")).toContainText(words);
    await answer(exercise(page, "keep-the-lowest"), "x & -x");
    await expect(page.getByRole("link", { name: "Searching" })).toContainText("1/3");
    expect(await stored()).toContain(text);
  }
});

test("a teacher's exercises give an answer file that the command grades", async ({ page }) => {
  await page.goto("./");
  await openFiles(page, { "week-1.exercises": readFileSync(ASSIGNMENT) });
  await answer(exercise(page, "times-nine"), "x + (x << 3)");
  await exercise(page, "promotion").getByRole("textbox").fill("f32");
  const stepped = exercise(page, "by-hand");
  await stepped.locator("button.move").first().click();
  await expect(stepped.locator(".now")).toContainText("x * 1 + 0");
  await stepped.locator("button.move", { hasText: "add-zero" }).click();
  await expect(stepped.getByText("solved", { exact: true })).toBeVisible();

  await page.reload();
  const file = await downloaded(page, () => button(page, "Download my answers").click());
  expect(marks(ASSIGNMENT, file).map((mark) => `${mark.exercise} ${mark.outcome}`)).toEqual([
    "times-nine right",
    "promotion wrong",
    "by-hand right",
  ]);
});

test("a faulty exercise file names its line", async ({ page }) => {
  await page.goto("./");
  await openFiles(page, { "bad.exercises": "exercise one\n  with: x: i32\n  simplfy: x + 0\n" });
  await expect(page.locator("#lesson .complaint")).toContainText("line 3");
});

test("a lesson's statements can be tried in the workbench", async ({ page }) => {
  await page.goto("./#course/searching");
  await button(page, "Try it").nth(1).click();
  await expect(results(page).last()).toHaveText("= x & (x - 1) : u32");
  await expect(results(page).last()).toBeVisible();
});
