import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { shot, test, workbench } from "./workbench";

test("an unresolved import offers its package, whose types then reach the editor", async ({ page, studio }) => {
  test.slow();
  const { editor, code, items, result, run, writeCode } = workbench(page);
  const server = await createServer(studio, codeTools({ day: "return 1;" }));
  await page.goto(`/servers/${server.name}`);
  const imports = 'import { format } from "date-fns";\n';
  await writeCode(`${imports}export default () => format(new Date(0), "yyyy");`);
  await editor.getByRole("button", { name: "Install date-fns" }).click();
  await expect(editor.getByRole("list", { name: "Problems" })).toBeHidden({ timeout: 90_000 });
  await run();
  await expect(result).toHaveText("1970");

  await items.getByRole("button", { name: "Packages" }).click();
  const dialog = page.getByRole("dialog");
  for (const [typed, name] of [
    ["npm install @octokit/rest", "@octokit/rest"],
    ["ms@2.1.3", "ms"],
  ]) {
    await dialog.getByLabel("Package", { exact: true }).fill(typed);
    await dialog.getByRole("button", { name: "Add", exact: true }).click();
    await expect(dialog.getByRole("button", { name: `Remove ${name}` })).toBeEnabled({ timeout: 90_000 });
  }
  await shot(page, "packages");
  await page.keyboard.press("Escape");

  // Two mistakes that only the packages' own types can show, and a package that has none.
  await writeCode(
    `${imports}import { Octokit } from "@octokit/rest";\nimport ms from "ms";\nexport default () => [format(ms("1d"), 5), new Octokit().rest.reposs];`,
  );
  await expect(code.locator(".squiggly-error")).toHaveCount(2, { timeout: 60_000 });
  await writeCode(
    `${imports}import { Octokit } from "@octokit/rest";\nimport ms from "ms";\nexport default () => [format(ms("1d"), "d"), new Octokit().rest.repos];`,
  );
  await expect(code.locator(".squiggly-error")).toHaveCount(0);
});
