// Long work, crashes, limits, and text that looks like markup.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import {
  answered,
  button,
  expect,
  linkTo,
  open,
  openFiles,
  ROOT,
  results,
  scriptText,
  test,
  typeAtEnd,
} from "./site.ts";

const ENDLESS = "a, b, c: u64; :set budget thorough\na + 0\n:best rotl(a * b + c, b) ^ (clz(a + c) * (b >> (c & 7)))";
const MARKUP = `<img src=x onerror="alert(1)"><script>alert(1)</script>`;

test("long work can be stopped, with the text and earlier answers intact", async ({ page }) => {
  await page.goto(linkTo({ text: ENDLESS }));
  await expect(results(page)).toHaveText(["= a : u64"]);
  await button(page, "Stop").click();
  await expect(page.locator(".complaint")).toContainText("this was stopped");
  await expect(results(page)).toHaveText(["= a : u64"]);
  expect(await scriptText(page)).toBe(ENDLESS);

  await button(page, "Next step").click();
  await button(page, "Explain").click();
  await expect(page.locator(".working")).toContainText("The engine was stopped");
});

test("a change to long work does not wait for it", async ({ page }) => {
  await page.goto(linkTo({ text: ENDLESS }));
  await expect(button(page, "Stop")).toBeVisible();
  await typeAtEnd(page, "");
  // The line wraps, and the first press goes only to the start of its last row.
  await page.keyboard.press("Shift+Home");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("b * 1");
  await expect(results(page)).toHaveText(["= a : u64", "= b : u64"]);
  await expect(button(page, "Stop")).toBeHidden();
});

test("a crash gets a message, and the engine starts afresh", async ({ page }) => {
  await open(page, "x + 0");
  await page.workers()[0]?.evaluate(() => {
    TextDecoder.prototype.decode = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await page.getByLabel("no-nan").check();
  await expect(page.locator(".complaint")).toContainText("the engine broke down");
  await button(page, "Run again").click();
  await expect(results(page)).toHaveText(["= x : i32"]);
});

for (const [what, nested] of Object.entries({
  brackets: (depth: number) => `${"(".repeat(depth)}x${" + y)".repeat(depth)}`,
  calls: (depth: number) => `${"abs(".repeat(depth)}x${" ^ y)".repeat(depth)}`,
})) {
  test(`${what} work below the limit on nesting, and are refused above it`, async ({ page }) => {
    await open(page, `${nested(990)}\n${nested(5000)}`);
    await expect(results(page)).toHaveCount(1);
    await expect(page.locator(".complaint.error")).toContainText("1000 levels");
  });
}

test("a script past the limit is refused, and stays in the editor", async ({ page }) => {
  await open(page, "x\n".repeat(2001));
  await expect(page.locator(".complaint")).toContainText("limit of 2,000 statements");
  await expect(page.locator(".cm-line").first()).toHaveText("x");
});

test("markup stays text in a link, a file's name and a lesson", async ({ page }) => {
  const text = `# ${MARKUP}\nrule r: a + 0 => a\nx + 0\n${MARKUP}`;
  await page.goto(linkTo({ text, files: { [MARKUP]: "" }, switches: {} }));
  await answered(page);
  await expect(page.locator(".reason")).toContainText(MARKUP);
  await expect(page.locator(".extras")).toContainText(MARKUP);

  await openFiles(page, { "<b>.lesson": `# ${MARKUP}\n\n# ${MARKUP}\n\nx + 0\n` });
  await expect(page.locator("#lesson h1")).toHaveText(MARKUP);
  await expect(page.locator("main").locator("img, script, b")).toHaveCount(0);
});

test("the site is under 2.5 MB gzipped", () => {
  const site = join(ROOT, "target/web");
  const sizes = readdirSync(site).map((name) => gzipSync(readFileSync(join(site, name))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(2_500_000);
});
