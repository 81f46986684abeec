// Links, reloads, tabs, storage and files.

import { inflateRawSync } from "node:zlib";
import {
  answered,
  button,
  downloaded,
  editor,
  expect,
  linkTo,
  open,
  openFiles,
  pick,
  pleat,
  results,
  scriptText,
  test,
  typeAtEnd,
} from "./site.ts";

/** Never change this: it stands for the links that users have made. */
const LINK_OF_VERSION_1 =
  "./#v1.RY5BTgMxDEWvYnmBWphUpV2RCq7AAZgurIxTImWS0ThRI6q5O7FYsLL95f__e2DhVtCit-DPpws0C_V8GpONmSaYQ-LDWiPLmDy8wPFwHFODZ3jTYWDX4AlM248JB5R7KO6bBe0DSaTOjPYLUzYSbokn88NrxuuALos2uqV2E6db7-inUKkrFe7aFCiy058lMpWuLD2P5dN7TYzBzXjdBvQh_rX9Y3aPTpjWvJiY7yzFAikpKSnt4f0DdN2p-Krg2_YL";

function scriptOf(fragment: string): unknown {
  return JSON.parse(inflateRawSync(Buffer.from(fragment.slice("#v1.".length), "base64url")).toString());
}

test("a link of version 1 opens with its switches and files", async ({ page }) => {
  await page.goto(LINK_OF_VERSION_1);
  await expect(results(page)).toHaveText(["= f : f32", "= (x << 3) + x : u32", "= x & (x - 1) : u32"]);
  await expect(page.locator(".step > .rule", { hasText: "drop-lowest" })).toBeVisible();
  await expect(page.getByLabel("Engine")).toHaveValue("saturate");
});

test("a shared link opens the same in another browser", async ({ page, browser }) => {
  await open(page, "f: f32 # größer 😀\n");
  await typeAtEnd(page, "f * 0.0");
  await page.getByLabel("real-math").check();
  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toBeVisible();

  const other = await browser.newPage();
  await other.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  await expect(results(other)).toHaveText(["= 0.0f32 : f32"]);
  expect(await scriptText(other)).toBe("f: f32 # größer 😀\nf * 0.0");
  await other.close();
});

for (const [fault, link, words] of [
  ["cut short", LINK_OF_VERSION_1.slice(0, -20), "cut short"],
  ["of a later version", "./#v2.abc", "later release"],
  ["too large when unpacked", linkTo({ text: " ".repeat(5 << 20) }), "too large"],
] as const) {
  test(`a link that is ${fault} gets a message, and the page works`, async ({ page }) => {
    await page.goto(link);
    await expect(page.getByRole("alert")).toContainText(words);
    await expect(results(page).first()).toBeVisible();
  });
}

test("a reload loses nothing, and neither do two tabs on one script", async ({ page, context }) => {
  await open(page, "x: u8\n");
  await typeAtEnd(page, "x + 0");
  await page.getByLabel("no-nan").check();
  const second = await context.newPage();
  await second.goto("./");
  await answered(second);
  await typeAtEnd(second, " + 2");
  await typeAtEnd(page, " + 1");

  await Promise.all([page.reload(), second.reload()]);
  await expect(results(page)).toHaveText(["= x + 1 : u8"]);
  await expect(results(second)).toHaveText(["= x + 2 : u8"]);
  await expect(page.getByLabel("no-nan")).toBeChecked();

  await pick(page, "Examples", "First steps");
  await page.getByText("Scripts", { exact: true }).click();
  await expect(page.locator(".kept")).toHaveCount(2);
});

test("blocked storage gets a message, and a reload still keeps the text", async ({ page }) => {
  await page.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
    }
  });
  await open(page, "y: i8\n");
  await expect(page.getByRole("alert")).toContainText("does not let the page store");
  await typeAtEnd(page, "y * 1");
  await expect.poll(() => scriptOf(new URL(page.url()).hash)).toMatchObject({ text: "y: i8\ny * 1" });
  await page.reload();
  await expect(results(page)).toHaveText(["= y : i8"]);
});

test("full storage gets a message, and a reload still keeps the text", async ({ page }) => {
  await open(page, "y: i8\n");
  await page.evaluate(() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // A smaller one may still fit.
      }
    }
  });
  await typeAtEnd(page, "y * 1");
  await expect(page.getByRole("alert")).toContainText("storage is full");
  await expect(results(page)).toHaveText(["= y : i8"]);
  await page.reload();
  await expect(results(page)).toHaveText(["= y : i8"]);
});

test("a script opens as people save it, with the rules that it loads", async ({ page }) => {
  await page.goto("./");
  await openFiles(page, {
    "mine.pleat": Buffer.from("\ufeff# größer\r\n:load mine.rules\r\nx - (x & -x)\r\n", "utf16le"),
    "mine.rules": "\ufeffrule drop: a - (a & -a) => a & (a - 1)\r\n",
  });
  await expect(results(page)).toHaveText(["= x & (x - 1) : i32"]);
  await expect(editor(page)).toContainText("größer");
});

test("a Bril program opens and is optimized", async ({ page }) => {
  await open(page, "");
  await openFiles(page, { "sum.bril": "@main {\n  a: int = const 4;\n  b: int = add a a;\n  print b;\n}\n" });
  await expect(page.locator(".result")).toContainText(/print\(?\s?8/);
});

for (const format of ["HTML", "Markdown", "LaTeX"]) {
  test(`the handout in ${format} is the command's`, async ({ page }) => {
    const script = "# Week 1\n\n# Some <b>prose</b>.\nx: u8\n(x + 0) * 1\n:prove x / 2 * 2 => x\n";
    await open(page, script);
    const handout = await downloaded(page, () => pick(page, "Download", `Answers as ${format}`));
    expect(handout).toBe(pleat(["--format", format.toLowerCase()], script));
  });
}

test("what a statement writes becomes a download", async ({ page }) => {
  await open(page, "x: u8\nx * 1\n:export trace.md");
  expect(await downloaded(page, () => button(page, "Download trace.md").click())).toContain("mul-one");
});
