import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { shot, tab, test, workbench } from "./workbench";

const inputSchema = { type: "object", properties: { code: { type: "string" }, note: { type: "string" } } };

async function open(page, studio) {
  const server = await createServer(
    studio,
    codeTools({ one: { source: 'return "a b";', inputSchema }, two: "return 2;" }),
  );
  await page.goto(`/servers/${server.name}/build/tools/one`);
  return { ...workbench(page), server };
}

const leftovers = (page) => page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("unfinished")));

test("a value that is not valid yet stays in its own field, through a reload, until it is finished", async ({
  page,
  studio,
}) => {
  const { server, editor, items, saved } = await open(page, studio);
  const field = (name) => editor.getByRole("listitem", { name, exact: true });
  const [name, pattern] = [editor.getByLabel("Name", { exact: true }), field("code").getByLabel("Pattern")];
  await editor.getByRole("button", { name: "More about code" }).click();
  await pattern.pressSequentially("^(a|");
  await field("note").getByLabel("Input name").fill("code");
  await editor.getByText("Outputs, hints and icon").click();
  await editor.getByLabel("Former names").fill("old name");
  await name.fill("two");
  await items.getByRole("link", { name: "two" }).click();
  await expect(editor.getByLabel("Former names")).toHaveValue("");
  await items.getByRole("link", { name: "one" }).click();
  await saved();
  expect((await server.must("GET", "/tools/one")).inputSchema).toEqual(inputSchema);

  await page.reload();
  await expect(pattern).toHaveValue("^(a|");
  await expect(name).toHaveValue("two");
  await expect(field("note").getByLabel("Input name")).toHaveValue("code");
  await expect(editor.getByLabel("Former names")).toBeVisible();
  await expect(editor.getByLabel("Former names")).toHaveValue("old name");
  await shot(page, "unfinished");

  await pattern.press("End");
  await pattern.pressSequentially("b)$");
  for (const each of [name, field("note").getByLabel("Input name"), editor.getByLabel("Former names")])
    await each.press("Escape");
  await expect(name).toHaveValue("one");
  await saved();
  expect((await server.must("GET", "/tools/one")).inputSchema.properties).toEqual({
    code: { type: "string", pattern: "^(a|b)$" },
    note: { type: "string" },
  });
  expect(await leftovers(page)).toEqual([]);
});

test("a dialog that was typed in comes back after a reload, and a secret does not", async ({ page, studio }) => {
  const { server, editor, playground, run } = await open(page, studio);
  const dialog = page.getByRole("dialog");
  await editor.getByRole("button", { name: "From a sample", exact: true }).click();
  await dialog.getByLabel("Sample").fill('{ "half');
  await page.reload();
  await expect(dialog.getByLabel("Sample")).toHaveValue('{ "half');
  await dialog.getByRole("button", { name: "Close" }).click();

  await run();
  await playground.getByRole("button", { name: "Save as test" }).click();
  await dialog.getByLabel("Name").fill("has an a");
  await dialog.getByText("Includes this").click();
  await dialog.getByLabel("Expected").fill("a");
  await page.reload();
  await dialog.getByRole("button", { name: "Save test" }).click();
  await expect
    .poll(async () => (await server.must("GET", "")).tests)
    .toMatchObject([{ name: "has an a", tool: "one", expect: { includes: "a" } }]);
  expect(await leftovers(page)).toEqual([]);

  await tab(page, "Settings");
  const typed = { Host: "api.exam", "Variable name": "API_TO", "Variable value": "s3cret", "Calls a minute": "60" };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(text);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("s3cret");
  await page.reload();
  for (const [label, text] of Object.entries({ ...typed, "Variable value": "" }))
    await expect(page.getByLabel(label, { exact: true })).toHaveValue(text);
});
