import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { audit } from "./axe";
import { freshTest, press, tab, test, workbench } from "./workbench";

const description = (page) => workbench(page).editor.getByLabel("Description", { exact: true });
const savesFail = (context) =>
  context.route("**/rows", (route) => (route.request().method() === "PATCH" ? route.abort() : route.continue()));

freshTest(
  "two tabs keep their own text through an outage and a reload, and the loser's can be restored",
  async ({ page, context, studio }) => {
    const server = await createServer(studio, codeTools({ one: "return 1;" }));
    const other = await context.newPage();
    await savesFail(context);
    for (const [each, text] of [
      [other, "From the first tab"],
      [page, "From the second tab"],
    ]) {
      await each.goto(`/servers/${server.name}/build/tools/one`);
      await description(each).fill(text);
      await expect(each.getByText("The studio cannot be reached")).toBeVisible();
    }
    await savesFail(page);
    await context.unrouteAll();
    await workbench(other).saved();
    await page.unrouteAll();
    const dialog = page.getByRole("dialog", { name: "Someone else changed one" });
    await expect(dialog).toBeVisible();
    await page.reload();
    await expect(dialog.getByRole("region", { name: "Description" })).toContainText(
      /Yours.*From the second tab.*Theirs.*From the first tab/,
    );
    await audit(page, "conflict");
    await press(dialog, "Keep theirs");
    await expect(description(page)).toHaveValue("From the first tab");
    await workbench(page).saved();

    await tab(page, "Versions");
    await page.getByRole("button", { name: "Restore…" }).first().click();
    await expect(page.getByRole("region", { name: "Differences" })).toContainText("From the second tab");
  },
);

freshTest("two editors who each add a tool get two, and one can go on typing", async ({ page, context, studio }) => {
  const server = await createServer(studio, codeTools({ one: "return 1;" }));
  const other = await context.newPage();
  await savesFail(page);
  for (const each of [page, other]) {
    await each.goto(`/servers/${server.name}`);
    await press(each, "Add tool");
    await each.getByRole("menuitem", { name: /^Code/ }).click();
    await expect(workbench(each).editor.getByLabel("Name", { exact: true })).toHaveValue("new_tool");
  }
  await workbench(other).saved();
  await description(page).fill("Mine");
  await page.unrouteAll();
  await workbench(page).saved();
  await page.keyboard.type(" too");
  await workbench(page).run();
  expect((await server.must("GET", "")).tools).toMatchObject([
    { name: "one" },
    { name: "new_tool", handler: { file: "tools/new_tool.ts" } },
    { name: "new_tool_2", description: "Mine too", handler: { file: "tools/new_tool_2.ts" } },
  ]);
  await expect(page).toHaveURL(/new_tool_2$/);
});

test("a publish that was reviewed asks again when someone changes the draft, and keeps its note", async ({
  page,
  studio,
}) => {
  const server = await createServer(studio, codeTools({ one: "return 1;", two: "return 2;", three: "return 3;" }));
  const { keyId } = await server.publish();
  await server.must("DELETE", `/keys/${keyId}`);
  await page.goto(`/servers/${server.name}`);
  const dialog = page.getByRole("dialog");
  await press(page, "Publish");
  await expect(dialog).toContainText("Nothing has changed for callers since version 1");
  await dialog.getByLabel("Note").fill("Tidying up");
  await server.must("DELETE", "/tools/two");
  await server.must("PATCH", "/settings", { paused: true });
  await press(dialog, "Publish anyway");
  await expect(dialog).toContainText(/Look again.*two was removed.*This server is paused/);
  await audit(page, "review");
  await dialog.getByRole("button", { name: "Publish anyway" }).dblclick();
  await expect(dialog).toContainText("Version 2 is published, and the server is paused");
  expect((await server.must("GET", "/versions")).versions).toMatchObject([
    { number: 2, note: "Tidying up" },
    { number: 1 },
  ]);
  expect((await server.must("GET", "/keys")).keys).toEqual([]);
});

test("someone else's rename leaves my cursor alone, and my Ctrl+Z leaves their line", async ({ page, studio }) => {
  const server = await createServer(studio, codeTools({ one: "export default () => 1;\n// mine:" }));
  const { code, saved } = workbench(page);
  await page.goto(`/servers/${server.name}`);
  await code.locator(".view-lines").click();
  await page.keyboard.press("ControlOrMeta+End");
  const source = "// theirs\nexport default () => 1;\n// mine:";
  await server.must("PUT", "/files/tools/one.ts?follow=true", { path: "tools/moved.ts", source });
  await page.keyboard.type("1");
  await expect(code).toContainText("theirs");
  await page.keyboard.type("2");
  await saved();
  await server.must("PUT", "/files/tools/moved.ts", { source: `// more\n${source}12` });
  await page.keyboard.type("3");
  await expect(code).toContainText("more");
  await page.keyboard.type("4");
  for (const _step of [1, 2, 3]) await page.keyboard.press("ControlOrMeta+z");
  await saved();
  expect((await server.must("GET", "/files/tools/moved.ts")).source).toBe(`// more\n${source}123`);
});

test("a secret that someone else has just added is not replaced", async ({ page, studio }) => {
  const server = await createServer(studio, codeTools({ one: "return 1;" }));
  const theyAdd = async (name) => {
    const draft = await server.must("GET", "");
    await server.save({ ...draft, env: [...(draft.env ?? []), { name }] });
    await server.must("PUT", `/env/${name}`, { value: "theirs" });
  };
  await page.goto(`/servers/${server.name}`);
  await press(page, "Add tool");
  await page.getByRole("menuitem", { name: /curl/ }).click();
  await page.getByLabel("Command").fill('curl https://api.example.com/a -H "Authorization: Bearer my-own-token"');
  await theyAdd("EXAMPLE_TOKEN");
  await press(page.getByRole("dialog"), "Add tool");
  await expect(page.getByText("Its credentials are now in EXAMPLE_TOKEN_2")).toBeVisible();
  await tab(page, "Settings");
  await page.getByLabel("Variable name").fill("OTHER");
  await page.getByLabel("Variable value").fill("mine");
  await theyAdd("OTHER");
  await press(page, "Add variable");
  await expect(page.getByText("There is already a variable with this name.")).toBeVisible();
  const put = async (value) => (await server.call("PUT", "/env/OTHER", { value }, { "if-none-match": "*" })).status;
  expect([await put("mine"), await put("theirs")]).toEqual([412, 204]);
  expect((await server.must("GET", "/env")).env.map(({ value }) => value)).toEqual(["theirs", undefined, "theirs"]);
});
