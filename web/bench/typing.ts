// The time from a key to the frame that shows its trace, beside the time to a frame with nothing to do.

import { expect, open, test } from "../tests/site.ts";

const KEYS = 40;
const DECLARATIONS = "x, y: u32; i: i32; f: f32\n";
/** Each gets a digit at its end. */
const USUAL = [
  "(x * 4 + x * 4) / 8 + (x ^ x) + 1",
  "f * (3 - 2) + 0.0 - f * 1",
  "(i + 3) * 4 - i * 4 + min(i, i + 0) / 1",
  "(x | y) - (x & y) + ((x << 3) >> 3) % 1",
];

/** In the page: milliseconds from the next key until the frame after the answers are whole. */
function timeNextKey(): Promise<number> {
  const answers = document.getElementById("answers") as HTMLElement;
  return new Promise((resolve) => {
    const watch = ({ timeStamp }: KeyboardEvent) => {
      const observer = new MutationObserver(() => {
        if (answers.ariaBusy === "false") {
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        }
      });
      observer.observe(answers, { attributeFilter: ["aria-busy"] });
    };
    addEventListener("keydown", watch, { once: true, capture: true });
  });
}

test("from a key to the trace", async ({ page }) => {
  const rows = [];
  for (const line of ["# a comment, which needs no answer 1", ...USUAL]) {
    await page.goto("about:blank");
    await open(page, DECLARATIONS + line);
    await page.getByRole("textbox", { name: "Script" }).press("ControlOrMeta+End");
    const times: number[] = [];
    for (let count = 0; count < KEYS; count += 1) {
      const timer = await page.evaluateHandle(`({ time: (${timeNextKey})() })`);
      await page.keyboard.press(count % 2 === 0 ? String(count % 9) : "Backspace");
      times.push(await timer.evaluate((own) => (own as { time: Promise<number> }).time));
    }
    await expect(page.locator(".complaint")).toHaveCount(0);
    times.sort((a, b) => a - b);
    rows.push({ line, "median ms": Math.round(times[KEYS / 2] ?? 0), "slowest ms": Math.round(times.at(-1) ?? 0) });
  }
  console.table(rows);
});
