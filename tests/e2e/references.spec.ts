import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { command, press, shot, test, workbench } from "./workbench";

const texts = (...names) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});

test("a request follows its input's rename and removal, and a tool that writes loses its read-only hint", async ({
  page,
  studio,
}) => {
  const upstream = createHttpServer(({ url }, response) => response.end(url)).unref();
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${upstream.address().port}`;
  const handler = {
    type: "http",
    method: "GET",
    url: `http://${host}/rows`,
    query: { city: "{{args.city}}", kind: "{{args.kind}}" },
  };
  const server = await createServer(studio, {
    allowedHosts: [host],
    tools: [{ name: "find", inputSchema: texts("city", "kind"), annotations: { readOnlyHint: true }, handler }],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const { editor, playground, result, run, saved } = workbench(page);
  const stored = () => saved().then(() => server.must("GET", "/tools/find"));
  await page.goto(`/servers/${server.name}`);
  await editor.getByLabel("Input name").first().selectText();
  // On its way the name passes through that of the other input.
  await page.keyboard.type("kind_of_town");
  await playground.getByLabel("kind_of_town", { exact: true }).fill("Oslo");
  await run();
  await expect(result).toHaveText("/rows?city=Oslo");
  upstream.close();
  await press(editor.getByRole("listitem", { name: "kind", exact: true }), "Remove kind");
  expect((await stored()).handler.query).toEqual({ city: "{{args.kind_of_town}}" });
  await shot(page, "references");
  for (const _step of [1, 2]) await command(page, "undo");
  expect(await stored()).toMatchObject({ inputSchema: texts("city", "kind"), handler });

  await editor.getByLabel("Method").selectOption("DELETE");
  expect((await stored()).annotations).toEqual({ readOnlyHint: false });
});

test("Undo takes back one action, and spares what was typed since", async ({ page, studio }) => {
  const messages = ["First", "Second"].map((text) => ({ role: "user", text }));
  const server = await createServer(studio, {
    ...codeTools({ one: "return 1;" }),
    prompts: [{ name: "ask", arguments: [{ name: "a" }, { name: "b" }], handler: { type: "messages", messages } }],
  });
  const { editor, items, code, writeCode, saved } = workbench(page);
  const stored = () => saved().then(() => server.must("GET", ""));
  await page.goto(`/servers/${server.name}/build/tools/one`);
  await expect(code).toBeVisible();
  await command(page, "duplicate");
  await expect(page).toHaveURL(/one_copy$/);
  await writeCode('export default () => "mine";');
  await editor.getByLabel("Name", { exact: true }).fill("renamed");
  await page.keyboard.press("Tab");
  await command(page, "undo");
  expect((await stored()).files["tools/one_copy.ts"]).toBe('export default () => "mine";');

  await items.getByRole("link", { name: "ask" }).click();
  await press(editor, "Remove a");
  await editor.getByRole("button", { name: "Remove message" }).first().click();
  await editor.getByLabel("Argument description").fill("Typed since");
  await editor.getByLabel("Message", { exact: true }).fill("Second, edited");
  for (const _step of [1, 2]) await command(page, "undo");
  expect((await stored()).prompts).toEqual([
    {
      name: "ask",
      arguments: [{ name: "a" }, { name: "b", description: "Typed since" }],
      handler: { type: "messages", messages: [messages[0], { role: "user", text: "Second, edited" }] },
    },
  ]);
});

test("a query outlasts the model's writing it, and a retyped parameter stays required", async ({ page, studio }) => {
  const inputSchema = { ...texts("city"), required: ["city"] };
  const handler = { type: "sql", connection: "DB", query: "select * from shops where city = :city" };
  const server = await createServer(studio, {
    env: [{ name: "DB", secret: true }],
    tools: [
      { name: "shops", inputSchema, handler },
      { name: "other", handler: { type: "text", text: "" } },
    ],
  });
  const { editor, items, saved } = workbench(page);
  await page.goto(`/servers/${server.name}/build/tools/shops`);
  await editor.getByLabel("The model writes it").check();
  for (const name of ["other", "shops"]) await items.getByRole("link", { name }).click();
  await editor.getByLabel("The model writes it").uncheck();
  await editor.locator('[data-editor="Query"] .view-lines').click();
  for (const key of ["ControlOrMeta+End", "Backspace", "y"]) await page.keyboard.press(key);
  await saved();
  expect(await server.must("GET", "/tools/shops")).toMatchObject({ inputSchema, handler });
});

test("a placeholder's missing input is offered, and a field inside an input is not", async ({ page, studio }) => {
  const inputSchema = { type: "object", properties: { filter: texts("city") } };
  const query = { city: "{{args.filter.city}}", page: "{{args.page}}" };
  const handler = { type: "http", method: "GET", url: "https://api.example.com", query };
  const server = await createServer(studio, { tools: [{ name: "find", inputSchema, handler }] });
  await page.goto(`/servers/${server.name}`);
  await expect(page.getByTestId("handler").getByRole("button", { name: /input/i })).toHaveText([/page/]);
});
