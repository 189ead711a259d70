import { test as base, expect } from "@playwright/test";
import { signIn } from "../support/sign-in";
import { removeDir, startSharedStudio, tempDir } from "../support/studio";
import { lending, lendingProfile, watching } from "./tabs";

export const tab = (page, name) => page.getByRole("navigation", { name: "Server" }).getByRole("link", { name }).click();

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** Runs the first command that the palette finds for these words. */
export async function command(page, words) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Search items and commands" }).fill(words);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "Commands" })).toBeHidden();
}

export { ACCOUNT } from "../support/sign-in";

/** The workbench's panes, and what a person does in them. */
export function workbench(page) {
  const editor = page.getByRole("region", { name: "Editor" });
  const playground = page.getByRole("region", { name: "Playground" });
  const code = editor.locator('[data-editor="Code"]');
  return {
    editor,
    playground,
    code,
    items: page.getByRole("navigation", { name: "Items" }),
    result: playground.getByRole("tabpanel"),
    saved: () => expect(page.getByRole("status", { name: "Save status" })).toContainText(/^Saved/),
    /** Replaces the handler's code, as a paste does. */
    async writeCode(source, label = "Code") {
      await editor.locator(`[data-editor="${label}"]`).locator(".view-lines").click();
      await page.keyboard.press("ControlOrMeta+a");
      await page.evaluate((text) => navigator.clipboard.writeText(text), source);
      await page.keyboard.press("ControlOrMeta+v");
    },
    async run() {
      const button = playground.getByRole("button", { name: "Run", exact: true });
      await button.click();
      await expect(button).toBeEnabled({ timeout: 30_000 });
    },
  };
}

// Tests with other worker fixtures would get a worker, a browser and a studio of their own. Each is made only when it is used.
export const watched = base.extend({
  studio: [
    async ({ playwright }, use) => {
      const [studio, request] = await Promise.all([startSharedStudio(), playwright.request.newContext()]);
      await signIn({ request }, studio);
      await use({ ...studio, signedIn: await request.storageState() });
      await studio.remove();
    },
    { scope: "worker" },
  ],
  // Only a profile on disk keeps the code that V8 has compiled, which nearly halves the work of loading the workbench.
  profile: [
    async ({ playwright, studio }, use, { project }) => {
      const [dir, { launchOptions, ...options }] = [tempDir(), project.use];
      // Drawing spinners is a fourteenth of the work. Tests with a context of their own keep the motion.
      const all = { ...launchOptions, ...options, baseURL: studio.url, reducedMotion: "reduce" };
      const profile = await playwright.chromium.launchPersistentContext(dir, all);
      await profile.addCookies(studio.signedIn.cookies);
      await use(profile);
      await profile.close();
      removeDir(dir);
    },
    { scope: "worker" },
  ],
  browser: [({ profile }, use) => use(profile.browser()), { scope: "worker" }],
  sharedTab: [({ profile }, use) => use(profile.pages()[0]), { scope: "worker" }],
  page: ({ page }, use) => watching(page, use),
});

/** For tests that begin signed in, to a studio that they share. Each has a new browser context, with an empty cache. */
export const uncachedTest = watched.extend({
  storageState: ({ studio }, use) => use(studio.signedIn),
  baseURL: ({ studio }, use) => use(studio.url),
});

/** The same in a new tab of the shared profile. It may change cookies and open other tabs. */
export const freshTest = uncachedTest.extend({
  context: ({ profile, studio }, use) => lendingProfile(profile, studio.signedIn.cookies, use),
});

/** The same in a shared tab, for tests that leave cookies, the connection and other tabs alone. */
export const test = uncachedTest.extend({
  page: ({ sharedTab }, use) => lending(sharedTab, use),
});

/** With SCREENSHOTS set to a folder, keeps the page there in both themes and at three widths, to be looked at. */
export async function shot(page, name) {
  if (!process.env.SCREENSHOTS) return;
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 390],
    ["dark", 1024],
    ["dark", 1440],
    ["light", 1024],
    ["light", 1440],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await page.waitForTimeout(300);
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}-${width}.png` });
  }
}
