// The keyboard alone, axe, and each screen in each look. The screenshots stay in target/tmp/web/.

import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { answer, answered, button, editor, exercise, expect, open, pick, results, test } from "./site.ts";

const LOOKS = {
  laptop: { viewport: { width: 1366, height: 800 }, colorScheme: "light" },
  projector: { viewport: { width: 1920, height: 1080 }, colorScheme: "dark" },
  phone: { viewport: { width: 360, height: 740 }, colorScheme: "light" },
} as const;

async function inspect(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${name}: ${id} at ${node.html}`))).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect(overflow, `${name} fits the width`).toBeLessThanOrEqual(0);
}

for (const [name, look] of Object.entries(LOOKS)) {
  test.describe(name, () => {
    test.use(look);

    test("each screen", async ({ page }) => {
      test.slow();
      await page.goto("./");
      if (name === "projector") {
        await button(page, "Large").click();
      }
      await answered(page);
      for (const title of ["First steps", "Take the steps yourself", "Optimize a loop", "Dataflow, round by round"]) {
        await pick(page, "Examples", title);
        await answered(page);
        await page.locator(".stage").first().scrollIntoViewIfNeeded();
        await expect(page.locator(".stage svg").first()).toBeVisible();
        await inspect(page, title);
      }
      await open(page, "f: f64\n:prove f + 0.0 => f\nf + frob(1)\nf * 0.0\n:help");
      await expect(page.locator(".held-back")).toBeVisible();
      await inspect(page, "proof and error");
      await button(page, "Share").click();
      await inspect(page, "sharing");
      await page.keyboard.press("Escape");

      await page.goto("./#course/searching");
      await button(exercise(page, "keep-the-lowest"), "Hint").click();
      await answer(exercise(page, "keep-the-lowest"), "x & (x - 1)");
      await expect(page.locator(".response.mark")).toBeVisible();
      await inspect(page, "lesson");
    });
  });
}

async function tabTo(page: Page, control: Locator): Promise<void> {
  await expect(control).toBeVisible();
  for (let presses = 0; presses < 100; presses += 1) {
    await page.keyboard.press("Tab");
    if (await control.evaluate((own) => own.matches(":focus"))) {
      return;
    }
  }
  throw new Error(`Tab never reaches ${control}`);
}

test("the keyboard alone writes, steps, explains, allows and takes a lesson", async ({ page }) => {
  await open(page, "f: f32\n");
  await tabTo(page, editor(page));
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("f * 1.0 + 0.0");
  await expect(results(page)).toHaveText(["= f + 0.0 : f32"]);

  await tabTo(page, button(page, "Next step"));
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByRole("group", { name: "Graph" }));
  await page.keyboard.press("ArrowDown");
  await expect(page.locator("figcaption")).toContainText(": f32");
  await tabTo(page, button(page, "Explain"));
  await page.keyboard.press("Enter");
  await expect(page.locator(".working")).toContainText("proved");
  await tabTo(page, button(page, "Allow no-signed-zero"));
  await page.keyboard.press("Enter");
  await expect(results(page)).toHaveText(["= f : f32"]);

  await tabTo(page, page.getByRole("link", { name: "Course" }));
  await page.keyboard.press("Enter");
  await tabTo(page, page.locator(".exercise").getByRole("textbox"));
  await page.keyboard.type("y\n");
  await expect(page.locator(".response.mark")).toBeVisible();
});
