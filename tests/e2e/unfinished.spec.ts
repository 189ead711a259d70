import { expect } from "@playwright/test";
import { standInApi } from "../runtime/behaviour/stand-in-api";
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

const leftovers = (page) =>
  page.evaluate(() => Object.keys(sessionStorage).filter((key) => key.includes("unfinished")));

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

  await pattern.fill("(");
  await editor.getByRole("button", { name: "Remove code" }).click();
  await expect(editor.getByRole("button", { name: "Add input" })).toBeFocused();
  expect(await leftovers(page)).toEqual([]);

  await name.selectText();
  await name.pressSequentially("fetch it");
  await saved();
  await page.reload();
  await name.press("Escape");
  await expect(name).toHaveValue("one");
});

test("Run and Publish ask about a body that is not valid, and it does not hide someone else's", async ({
  page,
  studio,
}) => {
  const upstream = await standInApi();
  const tool = (body) => ({ name: "send", handler: { type: "http", method: "POST", url: upstream.url, body } });
  const server = await createServer(studio, {
    ...codeTools({}),
    tools: [tool({ a: 1 })],
    allowedHosts: [upstream.host],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await page.goto(`/servers/${server.name}/build/tools/send`);
  const { editor, playground, result, run, saved } = workbench(page);
  const body = editor.getByRole("textbox", { name: "Body" });
  await editor.getByRole("tab", { name: "Body" }).click();
  await body.fill('{"a": 2, "b":');
  await page.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByRole("button", { name: "Publish without it" })).toBeVisible();
  await playground.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByText("A field of send is not valid yet").first()).toBeVisible();
  expect([(await server.must("GET", "/calls")).calls, (await server.must("GET", "/versions")).versions]).toEqual([
    [],
    [],
  ]);
  await page.getByRole("button", { name: "Run without it" }).click();
  await expect(result).toContainText('{\\"a\\":1}');
  await run();
  await expect.poll(async () => (await server.must("GET", "/calls")).calls.length).toBe(2);

  await server.must("PUT", "/tools/send", tool({ theirs: 1 }));
  await page.reload();
  await expect(body).toHaveValue(/theirs/);
  await shot(page, "changed-elsewhere");
  await editor.getByRole("button", { name: "Go on with mine" }).click();
  await body.press("ControlOrMeta+End");
  await body.pressSequentially("3}");
  await saved();
  expect((await server.must("GET", "/tools/send")).handler.body).toEqual({ a: 2, b: 3 });
  await upstream.close();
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
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("s3cret");
  await page.reload();
  for (const [label, text] of Object.entries({ ...typed, "Variable value": "" }))
    await expect(page.getByLabel(label, { exact: true })).toHaveValue(text);
  await page.getByLabel("Variable name").fill("API_TOKEN=s3cret");
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("s3cret");

  // A limit that was not touched follows the studio's.
  await server.must("PATCH", "/settings", { timeoutMs: 7_000 });
  await page.getByLabel("Calls a minute").press("Enter");
  await expect(page.getByLabel("Time limit")).toHaveValue("7");
  expect(await server.must("GET", "/settings")).toMatchObject({ timeoutMs: 7_000, callsPerMinute: 60 });

  // The other tests share this session, so it is not really ended.
  await page.route("**/sign-out", (route) => route.fulfill({ json: {} }));
  await page.goto("/");
  const kept = () => page.evaluate(() => [localStorage, sessionStorage].flatMap(Object.keys).join());
  expect(await kept()).toMatch(/runs:.*unfinished:/);
  await page.getByRole("banner").getByRole("button").click();
  await Promise.all([page.waitForEvent("load"), page.getByRole("menuitem", { name: "Sign out" }).click()]);
  expect(await kept()).not.toMatch(/runs:|unfinished:/);
});
