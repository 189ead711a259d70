import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { expect } from "@playwright/test";
import { standInApi } from "../runtime/behaviour/stand-in-api";
import { createServer } from "../support/api";
import { shot, test, workbench } from "./workbench";

let upstream;
test.beforeAll(async () => {
  upstream = await standInApi();
});
test.afterAll(() => upstream.close());

async function emptyServer(studio) {
  const server = await createServer(studio, { allowedHosts: [upstream.host] });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  return server;
}

test("an API and a request are made in forms, and the playground shows what was sent", async ({ page, studio }) => {
  const { editor, code, playground, items, result, run } = workbench(page);
  await page.goto(`/servers/${(await emptyServer(studio)).name}/settings`);
  await page.getByRole("button", { name: "Add API" }).click();
  await page.getByLabel("Base URL").fill(`${upstream.url}/v1`);
  await page.getByLabel("Sign-in").selectOption("API key");
  await page.getByRole("button", { name: "Create the secret API_KEY" }).click();
  await page.getByLabel("Value of API_KEY").fill("key-12345678");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Value of API_KEY")).toHaveAttribute("placeholder", /^Set\./);

  await page.getByRole("link", { name: "Build" }).click();
  await items.getByRole("button", { name: "Add tool" }).click();
  await page.getByRole("menuitem", { name: "HTTP request" }).click();
  await editor.getByLabel("URL", { exact: true }).fill("/tickets/{{args.id}}");
  await editor.getByRole("button", { name: "Create the input id" }).click();
  await editor.getByRole("button", { name: "Add query parameter" }).click();
  await page.keyboard.type("copy");
  await editor.getByLabel("Query value").fill("of {{a");
  expect(await editor.getByLabel("Query value").evaluate((input) => input.list.options[0].value)).toBe(
    "of {{args.id}}",
  );
  await editor.getByLabel("Query value").fill("{{args.id}}");
  await editor.getByRole("tab", { name: "Answer" }).click();
  await editor.getByLabel("Keep only").fill("url[");
  await expect(editor.getByRole("list", { name: "Problems" })).toContainText("This is not JMESPath");
  await editor.getByLabel("Keep only").fill("url");
  await playground.getByLabel("id", { exact: true }).fill("a/b");
  await run();
  await expect(result).toContainText("/v1/tickets/a%2Fb?copy=a%2Fb");

  await playground.getByRole("tab", { name: "Requests" }).click();
  await result.locator("summary").click();
  await expect(result.getByRole("region", { name: "Request headers" })).toContainText("x-api-key: [secret]");
  await expect(result.getByRole("region", { name: "Before: about" })).toContainText('"method": "GET"');
  await expect(result.getByRole("region", { name: "After: about 7 tokens" })).toBeVisible();
  await expect(result).not.toContainText("key-12345678");

  await editor.getByRole("button", { name: "Convert to code" }).click();
  await expect(code).toContainText('segment(args.id, "id")');
  await playground.getByLabel("id", { exact: true }).fill("c d");
  await run();
  await playground.getByRole("tab", { name: "Result" }).click();
  await expect(result).toHaveText("/v1/tickets/c%20d?copy=c%20d");
  await expect(code.locator(".squiggly-error")).toHaveCount(0);
});

test("a pasted curl command runs at once, and a second one gets its own secret", async ({ page, studio }) => {
  const { playground, items, result, run } = workbench(page);
  const server = await emptyServer(studio);
  await page.goto(`/servers/${server.name}`);
  for (const [token, name] of [
    ["first-token", "post_notes"],
    ["second-token", "post_notes_2"],
  ]) {
    await items.getByRole("button", { name: "Add tool" }).click();
    await page.getByRole("menuitem", { name: "From curl" }).click();
    await page
      .getByLabel("Command")
      .fill(
        `curl ${upstream.url}/v1/notes -H "Authorization: Bearer ${token}" -H 'X-Team: blue' --json '{"text": "hi"}'`,
      );
    await expect(page.getByLabel("What token becomes")).toHaveValue("secret");
    await page.getByLabel("What X-Team becomes").selectOption("Input");
    await shot(page, "curl");
    await page.getByRole("dialog").getByRole("button", { name: "Add tool" }).click();
    await expect(page).toHaveURL(new RegExp(`/tools/${name}$`));
    await playground.getByLabel("text", { exact: true }).fill("typed");
    await playground.getByLabel("X-Team", { exact: true }).fill("red");
    await run();
    // The secret is locked, so the API gets it and its echo is masked.
    await expect(result).toContainText('"authorization": "Bearer [secret]"');
    expect(upstream.requests.at(-1).headers.authorization).toBe(`Bearer ${token}`);
    await expect(result).toContainText(/"x-team": "red".*typed/s);
  }
  const { text, body } = await server.call("GET", "");
  expect(text).not.toContain("-token");
  expect(body.env).toMatchObject([
    { name: "API_TOKEN", secret: true },
    { name: "API_TOKEN_2", secret: true },
  ]);
});

test("operations are picked from OpenAPI, an input is bound to a secret, and a second API gets a prefix", async ({
  page,
  studio,
}) => {
  const { playground, items, result, run, saved } = workbench(page);
  const operation = (operationId, tag) => ({ get: { operationId, tags: [tag] } });
  const description = JSON.stringify({
    openapi: "3.1.0",
    info: { title: "Desk API" },
    servers: [{ url: `${upstream.url}/v1` }],
    paths: {
      "/{accountId}/tickets/{id}": operation("getTicket", "tickets"),
      "/{accountId}/users": operation("listUsers", "users"),
    },
  });
  const server = await emptyServer(studio);
  await page.goto(`/servers/${server.name}`);
  for (const api of [1, 2]) {
    await items.getByRole("button", { name: "Add tool" }).click();
    await page.getByRole("menuitem", { name: "From OpenAPI" }).click();
    await page
      .getByLabel("Description file")
      .setInputFiles({ name: "desk.json", mimeType: "application/json", buffer: Buffer.from(description) });
    if (api === 2) await page.getByRole("radio", { name: "Add as another API" }).click();
    await page.getByLabel("Tag").selectOption("users");
    await page.getByLabel("All 1").uncheck();
    await expect(page.getByRole("dialog").getByRole("status")).toHaveText(/^1 of 2 picked · about \d+ tokens$/);
    await page.getByRole("dialog").getByLabel("Source of accountId").selectOption("From a secret");
    await page.getByRole("button", { name: "Add tools" }).click();
  }
  await saved();
  expect((await server.must("GET", "")).env.map(({ name }) => name)).toEqual([
    "BASE_URL",
    "ACCOUNT_ID",
    "DESK_BASE_URL",
    "DESK_ACCOUNT_ID",
  ]);
  await server.must("PUT", "/env/DESK_ACCOUNT_ID", { value: "second" });
  await playground.getByLabel("id", { exact: true }).fill("7");
  await run();
  await expect(result).toContainText('"url": "/v1/second/tickets/7"');
});

test("a description is read from a private URL, and a newer one updates its tools", async ({ page, studio }) => {
  const { editor, items, saved } = workbench(page);
  const operation = (operationId, summary) => ({ get: { operationId, summary } });
  let paths = { "/a": operation("first", "Old"), "/b": operation("second", "Old"), "/c": operation("gone", "Old") };
  const site = createHttpServer((_request, response) =>
    response.end(JSON.stringify({ openapi: "3.1.0", info: { title: "Desk" }, paths })),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  const server = await createServer(studio);
  const read = async () => {
    await items.getByRole("button", { name: "Add tool" }).click();
    await page.getByRole("menuitem", { name: "From OpenAPI" }).click();
    await page.getByLabel("Description text").fill(`http://127.0.0.1:${site.address().port}/openapi.json`);
    await page.getByRole("button", { name: "Read it" }).click();
  };
  await page.goto(`/servers/${server.name}`);
  await read();
  await page.getByRole("button", { name: "Approve and read it" }).click();
  await page.getByRole("button", { name: "Add tools" }).click();
  await editor.getByLabel("Description", { exact: true }).fill("Mine");

  paths = { "/a": operation("first", "New"), "/b": operation("second", "New"), "/d": operation("fresh", "New") };
  await read();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("region", { name: "Differences" })).toContainText('+  "description": "New"');
  await expect(dialog).toContainText("yours stays: description of first");
  await dialog.getByLabel("Delete the tools whose operations are gone: gone").check();
  await dialog.getByLabel("fresh").check();
  await shot(page, "openapi-update");
  await dialog.getByRole("button", { name: "Update tools" }).click();
  await saved();
  site.close().closeAllConnections();
  const { tools, env } = await server.must("GET", "");
  expect(tools.map(({ name, description, handler }) => `${name} ${description} ${handler.api}`)).toEqual([
    "first Mine desk",
    "second New desk",
    "fresh New desk",
  ]);
  expect(env.map(({ name }) => name)).toEqual(["BASE_URL"]);
});
