// Drives the site that `web/build` wrote, in the Chromium that CHROMIUM names or else the one on the PATH.

import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const ADDRESS = "127.0.0.1:8471";
const chromium = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  outputDir: "../target/tmp/web",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "line",
  use: {
    // The site has to work from a sub-folder.
    baseURL: `http://${ADDRESS}/web/`,
    viewport: { width: 1366, height: 800 },
    launchOptions: { executablePath: chromium },
  },
  webServer: {
    command: `esbuild --servedir=../target --serve=${ADDRESS} --log-level=error`,
    url: `http://${ADDRESS}/web/`,
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench", testMatch: "*.ts" },
  ],
});
