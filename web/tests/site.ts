// What the tests share. Every test fails if its page logs an error, breaks the security policy or asks another host.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { deflateRawSync } from "node:zlib";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

export const ROOT = resolve(import.meta.dirname, "../..");

export const test = base.extend({
  context: async ({ context, baseURL }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => request.url().startsWith(String(baseURL)) || faults.push(request.url()));
    await use(context);
    expect(faults).toEqual([]);
  },
});

function newFolder(): string {
  return mkdtempSync(`${test.info().outputPath("folder")}-`);
}

/** What the command prints. PLEAT names another than the one that `cargo test` built. */
export function pleat(flags: string[], input = "", cwd = ROOT): string {
  const command = process.env.PLEAT ?? join(ROOT, "target/debug/pleat");
  const env = { ...process.env, COLUMNS: "1000", XDG_DATA_HOME: newFolder() };
  const { stdout, error } = spawnSync(command, flags, { input, cwd, env, encoding: "utf8" });
  if (error) {
    throw error;
  }
  return stdout;
}

export function objects(lines: string) {
  return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** The marks that `pleat grade` gives to the answers in `text`. */
export function marks(exercises: string, text: string) {
  const file = join(newFolder(), "answers.txt");
  writeFileSync(file, text);
  const all = objects(pleat(["grade", "--json", exercises, file]));
  return all.filter((own) => own.kind === "mark" && own.outcome !== "missing");
}

export function linkTo(script: unknown): string {
  return `./#v1.${deflateRawSync(JSON.stringify(script)).toString("base64url")}`;
}

export async function answered(page: Page): Promise<void> {
  await expect(page.locator("#answers")).toHaveAttribute("aria-busy", "false", { timeout: 100_000 });
}

export async function open(page: Page, text: string, switches = {}): Promise<void> {
  await page.goto(linkTo({ text, switches }));
  await answered(page);
}

export function editor(page: Page): Locator {
  return page.getByRole("textbox", { name: "Script" });
}

export async function scriptText(page: Page): Promise<string> {
  return (await editor(page).locator(".cm-line").allTextContents()).join("\n");
}

export async function typeAtEnd(page: Page, text: string): Promise<void> {
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type(text);
}

export function results(page: Page): Locator {
  return page.locator("#answers .result > code");
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export async function pick(page: Page, menu: string, entry: string): Promise<void> {
  await page.locator("summary", { hasText: menu }).click();
  await button(page, entry).click();
}

export async function downloaded(page: Page, start: () => Promise<void>): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return readFileSync(await download.path(), "utf8");
}

export async function openFiles(page: Page, files: Record<string, string | Buffer>): Promise<void> {
  await expect(page.locator("#loading")).toHaveCount(0);
  const chosen = Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) }));
  await page.locator("#chooser").setInputFiles(chosen);
}

export function exercise(page: Page, name: string): Locator {
  return page.locator(`[data-exercise="${name}"]`);
}

export async function answer(card: Locator, text: string): Promise<void> {
  await card.getByRole("textbox").fill(text);
  await button(card, "Check").click();
}
