import { test as base, expect } from "@playwright/test";
import { signIn } from "../support/sign-in";
import { startStudio } from "../support/studio";
import { lending, watching } from "./tabs";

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
    async ({ browser }, use) => {
      const studio = await startStudio({ longLived: true });
      const context = await browser.newContext();
      await signIn(context, studio);
      await use({ ...studio, signedIn: await context.storageState() });
      await studio.remove();
    },
    { scope: "worker" },
  ],
  sharedTab: [
    async ({ browser, studio }, use, { project }) => {
      const context = await browser.newContext({ ...project.use, baseURL: studio.url, storageState: studio.signedIn });
      await use(await context.newPage());
      await context.close();
    },
    { scope: "worker" },
  ],
  page: ({ page }, use) => watching(page, use),
});

/** For tests that begin signed in, to a studio that they share. Each has a new browser context, and so loads its pages afresh. */
export const freshTest = watched.extend({
  storageState: ({ studio }, use) => use(studio.signedIn),
  baseURL: ({ studio }, use) => use(studio.url),
});

/** The same in a shared tab, for tests that leave cookies, the connection and other tabs alone. */
export const test = freshTest.extend({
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
