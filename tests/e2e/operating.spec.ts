import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { callOnce, post, rpc, textOf } from "../support/clients";
import { ACCOUNT, freshTest, tab, test, workbench } from "./workbench";

test("a starter runs at once", async ({ page }) => {
  const { result, run } = workbench(page);
  await page.goto("/");
  await page.getByRole("button", { name: "New server" }).click();
  await page.getByLabel("Notes").check();
  await page.getByRole("button", { name: "Create server" }).click();
  await run();
  await expect(result).toContainText('"saved": "Untitled"');
});

test("a blocked host leads to its approval, and a secret reaches the upstream but not the page", async ({
  page,
  studio,
}) => {
  const upstream = createHttpServer((request, response) =>
    response.end(`${request.headers.authorization === "tok-12345678"}`),
  );
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${upstream.address().port}`;
  const source = `console.log(ctx.env.TOKEN); return (await fetch("http://${host}", { headers: { authorization: ctx.env.TOKEN } })).text();`;
  const server = await createServer(studio, codeTools({ ask: source }));
  const { playground, result, run } = workbench(page);
  await page.goto(`/servers/${server.name}`);
  await run();
  await result.getByRole("button", { name: `Allow ${host}` }).click();
  await result.getByRole("link", { name: /approve it in Settings/ }).click();
  await page.getByLabel("Allow the private network").click();
  await page.getByRole("button", { name: "Allow it" }).click();
  await page.getByLabel("Variable name").fill("TOKEN");
  await page.getByLabel("Variable value").fill("tok-12345678\n");
  await page.getByRole("button", { name: "Add variable" }).click();
  await expect(page.getByLabel("Value of TOKEN")).toHaveAttribute("placeholder", /^Set\./);
  await tab(page, "Build");
  await run();
  await expect(result).toHaveText("true");
  await playground.getByRole("tab", { name: "Console" }).click();
  await expect(result).toHaveText("[secret]");
  upstream.close().closeAllConnections();
});

test("publishing stops for errors and asks about breaks; versions, calls and keys are managed", async ({
  page,
  studio,
}) => {
  const server = await createServer(studio, codeTools({ old: 'throw new Error("From v1");' }));
  const live = await server.publish();
  const publish = async (sources) => {
    await server.save(codeTools(sources));
    await page.goto(`/servers/${server.name}/versions`);
    await page.getByRole("button", { name: "Publish" }).click();
  };
  await publish({ old: "return (;" });
  await expect(page.getByRole("dialog", { name: "Not published" })).toContainText("tools/old.ts:1:");
  await publish({ renamed: "return 2;" });
  await expect(page.getByRole("dialog")).toContainText("The tool old was removed or renamed.");
  await page.getByRole("button", { name: "Publish anyway" }).click();
  await page.getByRole("button", { name: "Done" }).click();
  await page.getByRole("button", { name: "Make v1 live" }).click();
  await expect(page.getByRole("status", { name: "Save status" })).toContainText("live v1");
  expect(textOf(await callOnce(live, "old"))).toBe("From v1");

  await tab(page, "Calls");
  await page.getByRole("list", { name: "Calls" }).getByRole("button").click();
  await expect(page.getByRole("region", { name: "Call" })).toContainText("From v1");

  await tab(page, "Connect");
  await page.getByRole("button", { name: "Revoke test" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect.poll(async () => (await post(live, rpc("tools/list"))).status).toBe(401);

  await tab(page, "Settings");
  await page.getByRole("button", { name: `Delete ${server.name}` }).click();
  await page.getByRole("button", { name: "Delete server" }).click();
  await expect(page.getByRole("heading", { name: "Servers" })).toBeVisible();
  expect((await server.call("GET", "")).status).toBe(404);
});

freshTest("signing in returns to the page that was asked for", async ({ page, studio, context }) => {
  const server = await createServer(studio, codeTools({ one: "", two: "" }));
  await context.clearCookies();
  await page.goto(`/servers/${server.name}/build/tools/two`);
  await page.getByLabel("Email").fill(ACCOUNT.email);
  await page.getByLabel("Password").fill("wrong password");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Invalid email or password")).toBeVisible();
  await page.getByLabel("Password").fill(ACCOUNT.password);
  await page.keyboard.press("Enter");
  await expect(workbench(page).editor.getByLabel("Name", { exact: true })).toHaveValue("two");
});
