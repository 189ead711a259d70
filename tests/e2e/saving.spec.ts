import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { tab, test, uncachedTest, workbench } from "./workbench";

async function open(page, studio) {
  const server = await createServer(studio, codeTools({ one: "return 1;", two: "return 2;" }));
  await page.goto(`/servers/${server.name}/build/tools/one`);
  const bench = workbench(page);
  return {
    ...bench,
    server,
    description: bench.editor.getByLabel("Description", { exact: true }),
    stored: async (tool = "one") => (await server.must("GET", `/tools/${tool}`)).description,
    describe: async (tool, description) =>
      server.must("PUT", `/tools/${tool}`, { ...(await server.must("GET", `/tools/${tool}`)), description }),
  };
}

const savesFail = (page, handle = (route) => route.abort()) =>
  page.route("**/rows", (route) => (route.request().method() === "PATCH" ? handle(route) : route.continue()));

test("a save sends only the row that changed, and keeps someone else's edit to another", async ({ page, studio }) => {
  const { description, describe, stored, saved } = await open(page, studio);
  await description.waitFor();
  await describe("two", "Theirs");
  const request = page.waitForRequest((each) => each.method() === "PATCH");
  await description.fill("Mine");
  expect((await request).postDataJSON().changes).toMatchObject([{ kind: "tools", body: { name: "one" } }]);
  await saved();
  expect([await stored("one"), await stored("two")]).toEqual(["Mine", "Theirs"]);
});

test("an edit survives a lost connection and a reload", async ({ page, studio }) => {
  const { description, stored } = await open(page, studio);
  await savesFail(page);
  await description.fill("Typed offline");
  await expect(page.getByText("The studio cannot be reached")).toBeVisible();
  await page.reload();
  await expect(description).toHaveValue("Typed offline");
  await page.unrouteAll();
  await expect.poll(stored).toBe("Typed offline");
});

uncachedTest(
  "offline, code is still coloured and a link waits, and type checks come with the connection",
  async ({ page, context, studio }) => {
    const { tools, ...rest } = codeTools({ typed: "return ctx.nothing satisfies Missing;" });
    const fixed = { name: "fixed", handler: { type: "http", method: "GET", url: "https://example.invalid" } };
    const server = await createServer(studio, { ...rest, tools: [fixed, ...tools] });
    const { code, items } = workbench(page);
    await page.goto(`/servers/${server.name}/build/tools/fixed`);
    await page.waitForFunction(() => "MonacoEnvironment" in self);
    await page.waitForLoadState("networkidle");
    await context.setOffline(true);
    await items.getByRole("link", { name: "typed" }).click();
    await expect(code.getByText("return", { exact: true })).toHaveCSS("color", "rgb(0, 0, 255)");
    await context.setOffline(false);
    await expect(code.locator(".squiggly-error").first()).toBeVisible();

    await context.setOffline(true);
    await tab(page, "Tests");
    await expect(page.getByRole("status", { name: "Save status" })).toContainText("offline");
    await context.setOffline(false);
    await expect(page).toHaveURL(/\/tests$/);
  },
);

uncachedTest("type checks come once a studio that was away is back", async ({ page, studio }) => {
  const server = await createServer(studio, codeTools({ typed: "return ctx.nothing satisfies Missing;" }));
  await page.route("**/ts.worker.js", (route) => route.abort(), { times: 1 });
  await page.goto(`/servers/${server.name}`);
  await expect(workbench(page).code.locator(".squiggly-error").first()).toBeVisible({ timeout: 40_000 });
});

test("a save whose answer was lost is not taken for a conflict", async ({ page, studio }) => {
  const { description, stored, saved } = await open(page, studio);
  await savesFail(page, (route) => route.fetch().then(() => route.abort()));
  await description.fill("First");
  await expect(page.getByText("The studio cannot be reached")).toBeVisible();
  await page.unrouteAll();
  await description.fill("Second");
  await saved();
  expect(await stored()).toBe("Second");
});

test("on the same item, the second editor is shown both versions", async ({ page, studio }) => {
  const { description, describe, stored } = await open(page, studio);
  await description.click();
  await describe("one", "Theirs");
  await description.fill("Mine");
  const dialog = page.getByRole("dialog", { name: "Someone else changed one" });
  await expect(dialog.getByRole("figure")).toContainText([/Mine/, /Theirs/]);
  // It comes unasked, so the keys that are still being typed must press nothing in it.
  await expect(dialog).toBeFocused();
  await expect(dialog.getByRole("button", { name: "Close" })).toHaveCount(0);
  await page.keyboard.press("Escape");
  expect(await stored()).toBe("Theirs");
  await dialog.getByRole("button", { name: "Keep mine" }).click();
  await expect.poll(stored).toBe("Mine");
  await expect(description).toBeFocused();
});

test("a rename moves the handler, a taken name is refused, and a deletion can be undone", async ({ page, studio }) => {
  const { server, editor, saved, code } = await open(page, studio);
  const paths = async () => {
    await saved();
    return Object.keys((await server.must("GET", "")).files).sort();
  };
  const name = editor.getByLabel("Name", { exact: true });
  await name.fill("two");
  await expect(editor.getByRole("alert").first()).toContainText("already a tool");
  await name.fill("two ");
  await expect(editor.getByRole("alert").first()).toHaveText("A name has no spaces.");
  await name.fill("my first ");
  await expect(editor.getByRole("alert").first()).toHaveText("A name has no spaces. Try my_first.");
  await name.fill("first");
  expect(await paths()).toEqual(["tools/first.ts", "tools/two.ts"]);
  await code.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(" // typed quickly, with nothing lost");
  await editor.getByRole("button", { name: "Delete tool" }).click();
  expect(await paths()).toEqual(["tools/two.ts"]);
  await page.getByRole("button", { name: "Undo" }).first().click();
  expect(await paths()).toEqual(["tools/first.ts", "tools/two.ts"]);
  await expect(workbench(page).items.getByRole("link", { name: /first|two/ })).toHaveText(["first", "two"]);
  await expect(name).toHaveValue("first");
  await expect(page).toHaveURL(/\/tools\/first$/);
  expect((await server.must("GET", "")).tools.map((tool) => tool.name)).toEqual(["first", "two"]);
  expect((await server.must("GET", "/files/tools/first.ts")).source).toMatch(
    /return 1; }; \/\/ typed quickly, with nothing lost$/,
  );
});

test("changing a handler's type loses no code, and undoing it loses no later edit", async ({ page, studio }) => {
  const { server, editor, code, description, saved } = await open(page, studio);
  await editor.getByLabel("Handler type").selectOption("Text");
  await description.fill("Typed afterwards");
  await page.getByRole("button", { name: "Undo" }).first().click();
  await expect(code).toContainText("return 1;");
  await editor.getByLabel("Handler type").selectOption("Text");
  await editor.getByLabel("Handler type").selectOption("Code");
  await saved();
  expect(await server.must("GET", "/tools/one")).toMatchObject({
    description: "Typed afterwards",
    handler: { file: "tools/one.ts" },
  });
  await expect(code).toContainText("return 1;");
});

test("an undo that would make a duplicate waits, and Back follows a rename", async ({ page, studio }) => {
  const { editor, items, saved } = await open(page, studio);
  const name = editor.getByLabel("Name", { exact: true });
  await items.getByRole("link", { name: "two" }).click();
  await items.getByRole("link", { name: "one" }).click();
  await name.fill("renamed");
  await page.goBack();
  await expect(name).toHaveValue("two");
  await page.goBack();
  await expect(name).toHaveValue("renamed");
  await expect(page).toHaveURL(/tools\/renamed$/);

  await editor.getByRole("button", { name: "Delete tool" }).click();
  await name.fill("renamed");
  await page.getByRole("listitem").filter({ hasText: "Deleted renamed" }).getByText("Undo").press("Enter");
  await expect(page.getByText("renamed is in use again")).toBeVisible();
  await saved();
});

test("a shared file's import still resolves after another tab was open", async ({ page, studio }) => {
  const { tools, files } = codeTools({ one: 'import { value } from "../shared";\nexport default () => value.nope;' });
  const server = await createServer(studio, { tools, files: { ...files, "shared.ts": "export const value = 1;" } });
  const errors = () =>
    page.evaluate(async () =>
      (await import("/monaco/editor.js")).editor.getModelMarkers({}).map(({ message }) => message),
    );
  // Another server has other code at the same path, which must not be what is checked.
  const other = await createServer(studio, codeTools({ one: "return missing;" }));
  await page.goto(`/servers/${other.name}`);
  await expect.poll(errors, { timeout: 40_000 }).toEqual([expect.stringContaining("Cannot find name 'missing'")]);
  await page.goto(`/servers/${server.name}`);
  for (const _visit of [1, 2]) {
    await expect.poll(errors, { timeout: 40_000 }).toEqual([expect.stringContaining("'nope' does not exist")]);
    await page.getByRole("link", { name: "Settings" }).click();
    await expect.poll(errors).toEqual([]);
    await page.getByRole("link", { name: "Build" }).click();
  }
});
