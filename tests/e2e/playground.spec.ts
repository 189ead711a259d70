import { exec } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { standInApi } from "../runtime/behaviour/stand-in-api";
import { codeTools, createServer } from "../support/api";
import { ADMIN_TOKEN } from "../support/studio";
import { shot, tab, test, workbench } from "./workbench";

const inputSchema = { type: "object", properties: { who: { type: "string" } } };

test("results as a tree, a table and Markdown; history; and curl", async ({ page, studio }) => {
  const { playground, items, result, run } = workbench(page);
  const markdown =
    "# Title\n\n**bold** <img src=x onerror=alert(1)> [bad](javascript:alert(1)) [good](https://example.com) ![logo](https://example.com/a.png)";
  const server = await createServer(
    studio,
    codeTools({
      rows: { source: "return { rows: [{ id: 1, who: args.who }, { id: 2, more: { deep: true } }] };", inputSchema },
      page: `return ${JSON.stringify(markdown)};`,
    }),
  );
  await page.goto(`/servers/${server.name}`);
  const view = (name) => result.getByRole("radio", { name }).click();
  for (const who of ["it's $HOME", "second"]) {
    await playground.getByLabel("who", { exact: true }).fill(who);
    await run();
  }
  await view("Tree");
  await expect(result).toContainText('who: "second"');
  await view("Table");
  await expect(result.getByRole("row")).toHaveText(["idwhomore", "1second", '2{"deep":true}']);

  await page.reload();
  await playground.getByRole("button", { name: "History" }).click();
  await playground.getByRole("button", { name: "Run again" }).last().click();
  await expect(result.getByRole("cell", { name: "it's $HOME" })).toBeVisible();
  await expect(playground.getByLabel("who", { exact: true })).toHaveValue("it's $HOME");
  await shot(page, "playground");

  for (const revision of ["2026-07-28", "2025-11-25"]) {
    await playground.getByLabel("Protocol revision").selectOption(revision);
    await run();
    await playground.getByRole("button", { name: "Copy as curl" }).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain(revision);
    const { stdout } = await promisify(exec)(await page.evaluate(() => navigator.clipboard.readText()), {
      env: { PATH: process.env.PATH, MORTISE_TOKEN: ADMIN_TOKEN },
    });
    expect(stdout).toContain(`"who":"it's $HOME"`);
  }

  await items.getByRole("link", { name: "page" }).click();
  await run();
  await view("Markdown");
  await expect(result.getByRole("heading")).toHaveText("Title");
  await expect(result).toContainText("<img src=x onerror=alert(1)>");
  await expect(result.locator("img, a")).toHaveText(["good"]);
});

test("a run is saved as a test, which shows a difference, stops Publish and takes a new result", async ({
  page,
  studio,
}) => {
  const { playground, run, writeCode } = workbench(page);
  const upstream = await standInApi();
  const source = (extra) => `export default async (_args, ctx) => {
  const { items } = await (await fetch("${upstream.url}/v1/answer/list")).json();
  const { content } = await ctx.elicit({ message: "Who?", schema: { properties: { who: { type: "string" } } } });
  return { count: items.length, who: content?.who, ${extra} };
};`;
  const server = await createServer(studio, {
    ...codeTools({ count: source("at: Date.now()") }),
    allowedHosts: [upstream.host],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await page.goto(`/servers/${server.name}`);
  const record = async () => {
    const running = run();
    await playground.getByLabel("who", { exact: true }).fill("me");
    await playground.getByRole("button", { name: "Accept" }).click();
    await running;
    await playground.getByRole("button", { name: "Save as test" }).click();
    await page.getByRole("button", { name: "Save test" }).click();
  };
  await record();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Its replay does not pass");
  await shot(page, "save-test");
  await dialog.getByRole("radio", { name: "Includes this" }).click();
  await dialog.getByLabel("Expected").fill('{"count": 2, "who": "me"}');
  await dialog.getByRole("button", { name: "Save test" }).click();
  await expect(dialog).toBeHidden();
  await writeCode(source("mark: 1"));
  await record();
  await expect(dialog).toBeHidden();
  upstream.close();

  await writeCode(source("mark: 2"));
  await page.getByRole("button", { name: "Publish" }).click();
  await expect(dialog).toContainText('The test "count works 2" fails');
  await page.keyboard.press("Escape");
  await tab(page, "Tests");
  const results = page.getByRole("status", { name: "Results" });
  await expect(results).toHaveText("1 passed · 1 failed");
  await expect(page.getByRole("region", { name: "Difference" })).toContainText('-  "mark": 1+  "mark": 2');
  await shot(page, "tests");
  await page.getByRole("button", { name: "Expect exactly this" }).click();
  await expect(results).toHaveText("2 passed");
});

test("each missing input is marked until it is filled in, and texts that differ in spacing show it", async ({
  page,
  studio,
}) => {
  const { playground, result, run } = workbench(page);
  const where = { type: "object", properties: { zip: { type: "string" } }, required: ["zip"] };
  const properties = { ...inputSchema.properties, where };
  const spaced = (equals, index) => ({ name: `spaced ${index}`, tool: "plain", expect: { equals } });
  const server = await createServer(studio, {
    ...codeTools({
      strict: { source: "return 1;", inputSchema: { type: "object", properties, required: ["who", "where"] } },
      plain: 'return "[1,2]";',
    }),
    tests: ["[1, 2]", "[1,2] ", "[1,2]\r\n"].map(spaced),
  });
  await page.goto(`/servers/${server.name}`);
  const [who, marks] = [playground.getByLabel("who", { exact: true }), playground.getByRole("form").getByRole("alert")];
  await run();
  await expect(marks).toHaveText(["This is required.", "This is required."]);
  await expect(who).toHaveAttribute("aria-invalid", "true");
  await expect(result).toContainText('"who" is required');
  await shot(page, "missing-input");
  await who.fill("me");
  await expect(marks).toHaveCount(1);
  await page.reload();
  await playground.getByRole("button", { name: "History" }).click();
  await playground.getByRole("button", { name: "Run again" }).click();
  await expect(marks).toHaveCount(2);

  await tab(page, "Tests");
  await expect(page.getByRole("region", { name: "Difference" })).toContainText([
    "-[1, 2]+[1,2]",
    "-[1,2]·+[1,2]",
    "-[1,2]\\r+[1,2]\\ No newline at end of file",
  ]);
  await shot(page, "spacing");
});
