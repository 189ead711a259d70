import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { shot, test, workbench } from "./workbench";

test("an unresolved import offers its package, whose types then reach the editor", async ({ page, studio }) => {
  test.slow();
  const { editor, code, items, result, run, writeCode } = workbench(page);
  const server = await createServer(
    studio,
    codeTools({ day: { source: "return 1;", description: "Gives an offset" } }),
  );
  await page.goto(`/servers/${server.name}`);
  const imports = 'import { tzOffset } from "@date-fns/tz";\n';
  await writeCode(`${imports}export default () => tzOffset("Asia/Tokyo", new Date(0));`);
  await editor.getByRole("button", { name: "Install @date-fns/tz" }).click();
  await expect(editor.getByRole("list", { name: "Problems" })).toBeHidden({ timeout: 90_000 });
  await run();
  await expect(result).toHaveText("540");

  await items.getByRole("button", { name: "Packages" }).click();
  const dialog = page.getByRole("dialog");
  for (const [typed, name] of [
    ["npm install p-queue@8", "p-queue"],
    ["ms@2.1.3", "ms"],
  ]) {
    await dialog.getByLabel("Package", { exact: true }).fill(typed);
    await dialog.getByRole("button", { name: "Add", exact: true }).click();
    await expect(dialog.getByRole("button", { name: `Remove ${name}` })).toBeEnabled({ timeout: 90_000 });
  }
  await shot(page, "packages");
  await page.keyboard.press("Escape");

  // Only the packages' own types can show these mistakes. `eventNames` is typed by a dependency, and ms has no types.
  const more = `${imports}import PQueue from "p-queue";\nimport ms from "ms";\n`;
  await writeCode(`${more}export default () => [tzOffset(5, new Date(ms("1d"))), new PQueue().eventNamess()];`);
  await expect(code.locator(".squiggly-error")).toHaveCount(2, { timeout: 60_000 });
  await writeCode(`${more}export default () => [tzOffset("UTC", new Date(ms("1d"))), new PQueue().eventNames()];`);
  await expect(code.locator(".squiggly-error")).toHaveCount(0);
});
