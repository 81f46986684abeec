// The editor, and answers that can be handled.

import { answered, button, editor, expect, open, pick, results, scriptText, test, typeAtEnd } from "./site.ts";

const LOOP = `fn total(n: i32, k: i32) -> i32 {
  s = 0
  while n > 0 { s ^= k * 5 + n; n -= 1 }
  return s
}
`;

test("the first screen shows an example, and each of the others runs without a complaint", async ({ page }) => {
  await page.goto("./");
  await expect(results(page).first()).toHaveText("= x & 0x1f : u8");
  await page.getByText("Examples", { exact: true }).click();
  const titles = await page.locator("#examples button").allTextContents();
  await page.keyboard.press("Escape");
  expect(titles.length).toBeGreaterThan(5);
  for (const title of titles) {
    await pick(page, "Examples", title);
    await answered(page);
    await expect(editor(page)).toContainText(title);
    await expect(page.locator(".complaint")).toHaveCount(0);
  }
});

test("answers follow the keys, and an earlier change reaches later statements", async ({ page }) => {
  await open(page, "x: u8\n");
  await typeAtEnd(page, "x / 4");
  await expect(results(page)).toHaveText(["= x >> 2 : u8"]);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("16");
  await expect(results(page)).toHaveText(["= x >> 2 : u16"]);
});

test("the editor highlights, completes, tells the type and marks an error in its place", async ({ page }) => {
  await open(page, "# 😀 counts as two\nwidth: u16\n");
  await expect(editor(page).locator(".type")).toHaveText("u16");
  await typeAtEnd(page, "popc");
  await expect(page.getByRole("option", { name: "popcount" })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect.poll(() => scriptText(page)).toMatch(/\npopcount\(?$/);

  await open(page, "# 😀 counts as two\nwidth: u16\nwidth * 1.5f\nwidth + frob(1)");
  await expect(editor(page).locator(".cm-lintRange-error")).toHaveText("frob");
  await editor(page).getByText("1.5f").click();
  await page.keyboard.press("Home");
  await expect(page.locator("#cursor-type")).toHaveText("width : u16");
});

test("a trace steps by click and key, marks the change in text and graph, and tells a part's facts", async ({
  page,
}) => {
  await open(page, "x: u8\n((x & 15) + 0) * 1 / 4");
  const current = page.locator(".step[aria-current]");
  await button(page, "Next step").click();
  await expect(current.locator(".rule")).toHaveText("add-zero");
  await expect(page.locator(".node.changed").first()).toBeVisible();
  await expect.poll(async () => (await current.locator("mark").allTextContents()).join("")).toBe("(x & 15)");

  await page.locator(".node", { hasText: "&" }).hover();
  await expect(page.locator("figcaption")).toContainText(/x & 15 : u8 is .*0\.\.15/);
  await page.keyboard.press("ArrowRight");
  await expect(current.locator(".rule")).toHaveText("mul-one");
  await button(current, "Explain").click();
  await expect(current.locator(".working")).toContainText(/verdict\s+proved/);
});

test("a click takes a move in the stepper", async ({ page }) => {
  await open(page, ":step (x + 0) * (3 - 2)");
  await page.locator("button.move:visible", { hasText: "fold" }).click();
  await expect(page.locator(".now:visible")).toContainText("(x + 0) * 1");
  await expect(page.locator("button.move:visible").first()).toBeFocused();
});

test("the switches bear on the answers, and a held-back note can be allowed", async ({ page }) => {
  await open(page, "f: f32; x: u32\nf + 0.0\nx * 9\nx == 0 ? 0 : 1u32 << ctz(x)");
  await button(page, "Allow no-signed-zero").click();
  await expect(results(page).nth(0)).toHaveText("= f : f32");
  await expect(page.getByLabel("no-signed-zero")).toBeChecked();
  await page.getByLabel("Costs").selectOption("cpu");
  await expect(results(page).nth(1)).toHaveText("= (x << 3) + x : u32");
  await page.getByLabel("Engine").selectOption("best");
  await expect(results(page).nth(2)).toHaveText("= x & -x : u32");
});

test("each dialect reads its own language", async ({ page }) => {
  await open(page, "-7 / 2");
  await expect(results(page)).toHaveText([/^= -3 /]);
  await page.getByLabel("Dialect").selectOption("python");
  await expect(results(page)).toHaveText([/^= -3\.5 /]);
  await open(page, "unsigned n; /* a\ncomment */ n % 8u", { dialect: "c" });
  await expect(results(page)).toHaveText(["= n & 7 : u32"]);
});

test("a function's passes can be stepped through and turned off", async ({ page }) => {
  await open(page, `${LOOP}:opt total`);
  await expect(page.locator(".flow .block")).toHaveCount(4);
  await page.locator(".step", { hasText: "licm" }).click();
  await expect(page.locator(".flow .added").first()).toContainText("k * 5");
  await page.getByLabel("licm").uncheck();
  await expect(page.locator(".step > .rule", { hasText: "licm" })).toHaveCount(0);
  await expect(page.getByLabel("licm", { exact: true })).toBeFocused();
});

test("dataflow shows its sets round by round", async ({ page }) => {
  await open(page, `${LOOP}:dataflow live total`);
  const body = page.locator(".block", { hasText: "s ^" }).locator(".facts");
  await expect(body.last()).toHaveText(/OUT\s+-/);
  await button(page, "Next round").click();
  await expect(body.last()).toHaveText(/OUT\s+k, n, s/);
});

test("a counterexample has both sides' bits, with those that differ marked", async ({ page }) => {
  await open(page, ":prove (x: u8) * 2 / 2 => x");
  await expect(page.locator(".whole .value")).toHaveText(["128", "0", "128"]);
  await expect(page.locator(".whole .bits")).toHaveText(["10000000", "00000000", "10000000"]);
  await expect(page.locator(".bits mark")).toHaveText(["0", "1"]);
});

test("what cannot work in a browser says so", async ({ page }) => {
  await open(page, ":load nir_opt_algebraic.py\n:set solver z3\n:prove x + 0 => x");
  await expect(page.locator(".complaint").nth(0)).toContainText("which a browser cannot run");
  await expect(page.locator(".complaint").nth(1)).toContainText("solver");
});
