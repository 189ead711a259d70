import { expect } from "@playwright/test";
import { manyTools } from "../bench/edits";
import { codeTools, createServer } from "../support/api";
import { command, shot, tab, test, workbench } from "./workbench";

test("items are duplicated, renamed, switched off and deleted from the keyboard, and each is undone", async ({
  page,
  studio,
}) => {
  const { editor, playground, code, items, result, run, saved } = workbench(page);
  const server = await createServer(studio, {
    ...manyTools(1),
    tests: [{ name: "t", tool: "tool_0", arguments: { id: 1 } }],
  });
  await page.goto(`/servers/${server.name}`);
  const names = () => items.getByRole("link", { name: /tool|renamed/ });
  await expect(code).toBeVisible();
  await command(page, "duplicate");
  await expect(code).toContainText('Tool<"tool_0_copy">');
  await playground.getByLabel("id", { exact: true }).fill("4");
  await run();
  await expect(result).toHaveText("#4 first");
  await command(page, "undo");
  await expect(names()).toHaveText(["tool_0"]);

  await command(page, "rename");
  await expect(editor.getByLabel("Name", { exact: true })).toBeFocused();
  await page.keyboard.type("renamed");
  await page.keyboard.press("Tab");
  await saved();
  expect((await server.must("GET", "")).tests[0].tool).toBe("renamed");
  await command(page, "undo");
  await expect(code).toContainText('Tool<"tool_0">');

  await command(page, "switch off");
  await expect(playground).toContainText("tool_0 is switched off");
  await page.keyboard.press("ControlOrMeta+k");
  await shot(page, "palette");
  await page.keyboard.press("Escape");
  await saved();
  await command(page, "delete");
  await expect(names()).toHaveCount(0);
  await saved();
  for (const _step of [1, 2]) await command(page, "undo");
  await saved();
  const { tools, files } = await server.must("GET", "");
  expect({ tools, files }).toEqual(manyTools(1));

  await command(page, "dark theme");
  await command(page, "go to versions");
  await page.getByRole("button", { name: "Restore…" }).first().click();
  await expect(page.getByRole("region", { name: "Differences" })).toContainText('"disabled": true');
  await shot(page, "restore");
  await page.getByRole("button", { name: "Restore", exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await tab(page, "Build");
  await expect(playground).toContainText("tool_0 is switched off");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("go to definition opens a shared file, code is formatted, and panes remember their size", async ({
  page,
  studio,
}) => {
  const { editor, code, writeCode, saved } = workbench(page);
  const server = await createServer(studio, manyTools(2));
  await page.goto(`/servers/${server.name}`);
  await writeCode('import {label} from "../shared";\nexport default ()=>{\nreturn label("x")};\n');
  await expect(code.locator(".squiggly-error")).toHaveCount(1, { timeout: 40_000 });
  await editor.getByRole("button", { name: "Format the code" }).click();
  await expect(code).toContainText("export default () => {");
  await saved();
  expect((await server.must("GET", "/files/tools/tool_0.ts")).source).toContain('\n  return label("x")\n');
  await writeCode('import {label} from "../shared";\nexport default ()=>label("y");\n');
  await page.keyboard.press("Shift+Alt+f");
  await expect(code).toContainText('export default () => label("y");');
  await code.getByText("label", { exact: true }).last().click();
  await page.keyboard.press("F12");
  await expect(page).toHaveURL(/files\/shared\.ts$/);

  const width = async () => Math.round((await editor.boundingBox()).width);
  const before = await width();
  await page.getByRole("separator").last().focus();
  await page.keyboard.press("ArrowLeft");
  await expect.poll(width).toBeLessThan(before);
  const after = await width();
  await expect.poll(() => page.evaluate(() => Object.keys(localStorage).join())).toContain("mortise-workbench");
  await page.reload();
  await expect.poll(width).toBe(after);
});

test("a problem names its host and is fixed in one click, and the model's view has each tool's cost", async ({
  page,
  studio,
}) => {
  const { editor, items } = workbench(page);
  const inputSchema = { type: "object", properties: { ids: { type: "array" } } };
  const server = await createServer(studio, {
    ...codeTools({ "a.b": { source: "return 1;", description: "Finds things.", inputSchema }, broken: "return (;" }),
    env: [{ name: "KEY" }],
  });
  await page.goto(`/servers/${server.name}`);
  const problems = editor.getByRole("list", { name: "Problems" }).getByRole("listitem");
  await expect(problems).toHaveText([
    /Unexpected ";"/,
    /OpenAI refuses/,
    /VS Code refuses/,
    /KEY has no value/,
    /broken has no description/,
  ]);
  await expect(items.getByRole("link", { name: "broken" }).getByRole("img")).toHaveAccessibleName("Error");
  await expect(items.getByRole("link", { name: "a.b" }).getByRole("img")).toHaveAccessibleName("Warning");
  await shot(page, "problems");
  for (const name of ["Rename it a_b", "Allow any entry"]) await editor.getByRole("button", { name }).click();
  await expect(problems).toHaveCount(3);

  await items.getByRole("button", { name: "What the model sees" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("a_b").click();
  await expect(dialog.locator("details").first()).toContainText(/Finds things\.\d+ tokens.*"items": \{\}/s);
  await shot(page, "model");
});

test("with 1,000 tools the page draws only what is in view, and a save sends only what changed", async ({
  page,
  studio,
}) => {
  const { editor, items, result, playground, run } = workbench(page);
  const server = await createServer(studio, manyTools(1_000));
  await page.goto(`/servers/${server.name}/build/tools/tool_700`);
  await expect(items.getByRole("link", { name: "tool_700" })).toBeInViewport();
  expect(await items.getByRole("link").count()).toBeLessThan(70);
  await items.getByLabel("Filter").fill("_999");
  await page.keyboard.press("ArrowDown");
  await expect(page).toHaveURL(/tool_999$/);
  const save = page.waitForRequest((request) => request.method() === "PATCH");
  await editor.getByLabel("Description", { exact: true }).fill("The last one.");
  expect((await save).postDataJSON().changes.map(({ body }) => body.name)).toEqual(["tool_999"]);
  await playground.getByLabel("id", { exact: true }).fill("9");
  await run();
  await expect(result).toHaveText("#9 first");
  await command(page, "tool_123");
  await expect(editor.getByLabel("Name", { exact: true })).toHaveValue("tool_123");
  await page.keyboard.press("Tab");
  await expect(editor.getByRole("button", { name: "Actions for this tool" })).toBeFocused();
  await server.must("DELETE", "");
});
