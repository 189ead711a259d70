import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, post, rpc, textOf } from "../support/clients";
import { PASSWORD } from "../support/people";
import { ROOT } from "../support/studio";
import { audit } from "./axe";
import { freshTest, press, tab, test, workbench } from "./workbench";

const shown = async (page, pattern) => {
  await expect(page.getByRole("dialog")).toContainText(pattern);
  return pattern.exec(await page.getByRole("dialog").innerText())[0];
};

freshTest(
  "an admin invites a viewer, who can look at everything and change nothing",
  async ({ page, studio, context }) => {
    const server = await createServer(studio, codeTools({ a: "return 1;" }));
    await callOnce(await server.publish(), "a");
    await page.goto("/people");
    await page.getByLabel("Who it is for").fill("Support");
    await page.getByLabel("Their role").selectOption("viewer");
    await press(page, "Make a link");
    const link = await shown(page, /http\S+token=\w+/);
    await press(page, "Done");
    await audit(page, "people");
    await page.getByRole("link", { name: "Audit trail" }).click();
    await expect(page.getByText(/Admin.*admin@example.com.* invited Support as viewer/)).toBeVisible();
    await audit(page, "audit");
    await page.getByRole("link", { name: "System" }).click();
    const { bubblewrap } = (await api(studio, "GET", "/system")).body.walls;
    await expect(page.getByRole("listitem", { name: "Bubblewrap" })).toContainText(bubblewrap.reason ?? /Up$/);
    await audit(page, "system");

    await context.clearCookies();
    await page.goto(link);
    await page.getByLabel("Name").fill("Support");
    await page.getByLabel("Email").fill("support@example.com");
    await page.getByLabel("Password").fill(PASSWORD);
    await press(page, "Create account");
    await expect(page.getByRole("heading", { name: "Servers" })).toBeVisible();
    await expect(page.getByRole("button", { name: "New server" })).toHaveCount(0);

    const refused = [];
    page.on("response", (response) => response.status() >= 400 && refused.push(response.url()));
    await page.goto(`/servers/${server.name}`);
    await expect(workbench(page).code).toContainText("return 1");
    await expect(workbench(page).editor.getByLabel("Name", { exact: true })).toBeDisabled();
    await expect(page.getByRole("button", { name: "Publish" })).toHaveCount(0);
    await audit(page, "viewer");
    for (const name of ["Tests", "Calls", "Versions", "Store", "Connect", "Settings"]) {
      await tab(page, name);
      await expect(page).toHaveURL(new RegExp(name, "i"));
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    }
    await expect(page.getByLabel("Who can call")).toBeDisabled();
    expect(refused).toEqual([]);

    await page.goto("/account");
    await page.getByLabel("Token label").fill("script");
    await press(page, "Make a token");
    const headers = { authorization: `Bearer ${await shown(page, /mt_\w+/)}` };
    expect((await server.call("GET", "", undefined, headers)).status).toBe(200);
  },
);

test("a renamed tool keeps its old name, and versions are compared and restored", async ({ page, studio }) => {
  const server = await createServer(studio, codeTools({ find: { source: "return 1;", description: "Before." } }));
  const live = await server.publish();
  await callOnce(live, "find");
  const { editor, saved } = workbench(page);
  await page.goto(`/servers/${server.name}`);
  await editor.getByLabel("Name", { exact: true }).fill("search");
  await editor.getByLabel("Description", { exact: true }).fill("After.");
  await saved();
  await press(page, "Publish");
  await expect(page.getByRole("dialog")).toContainText(/find was .* It was called once in the last 7 days/);
  await audit(page, "rename");
  await press(page, "Keep the old name working");
  await press(page, "Publish changes");
  await expect(page.getByRole("dialog")).toContainText("Version 2 is live");
  await press(page, "Done");
  expect(textOf(await callOnce(live, "find"))).toBe("1");

  await tab(page, "Versions");
  await expect(page.getByText("Published by Admin", { exact: true })).toBeVisible();
  await press(page, "Compare v2");
  await page.getByLabel("Changed part").selectOption("tool search");
  await expect(page.locator('[data-editor="Comparison"]')).toContainText("After.");
  await audit(page, "compare");
  await page.keyboard.press("Escape");
  await press(page, "Restore v1 into the draft");
  await expect(page.getByRole("region", { name: "Differences" })).toContainText("tool findAdded");
  await press(page, "Restore");
  await expect(page.getByRole("status", { name: "Save status" })).toContainText("unpublished changes");
  await tab(page, "Build");
  await expect(editor.getByLabel("Name", { exact: true })).toHaveValue("find");
});

test("a logged call is charted, found, saved as a test and opened in the playground", async ({ page, studio }) => {
  const inputSchema = { type: "object", properties: { word: { type: "string" } } };
  const sources = { bad: 'throw new Error("No");', echo: { source: "return args.word;", inputSchema } };
  const server = await createServer(studio, codeTools(sources));
  const live = await server.publish();
  const calls = page.getByRole("list", { name: "Calls" }).getByRole("button");
  await callOnce(live, "echo", { word: "from a host" });
  await page.goto(`/servers/${server.name}/calls`);
  await expect(page.getByRole("table", { name: "By item" })).toContainText("echo10");
  await callOnce(live, "bad");
  await expect(calls).toHaveCount(2);
  await audit(page, "charts");
  await page.getByLabel("Outcome").selectOption("failed");
  await expect(calls).toHaveText([/bad/]);
  await page.getByLabel("Outcome").selectOption("ok");
  await expect(calls).toHaveText([/echo/]);
  await calls.click();
  await audit(page, "call");
  await press(page, "Save as test");
  await press(page, "Save test");
  await expect
    .poll(async () => (await server.must("GET", "")).tests)
    .toMatchObject([{ tool: "echo", arguments: { word: "from a host" }, expect: { equals: "from a host" } }]);
  await press(page, "Open in playground");
  const { result, run } = workbench(page);
  await run();
  await expect(result).toHaveText("from a host");
});

test("Connect copies a snippet that runs, and says what a cloud host needs", async ({ page, studio }) => {
  const server = await createServer(studio, codeTools({ the_tool: "return 1;" }));
  await server.must("POST", "/versions", {});
  await page.goto(`/servers/${server.name}/connect`);
  await page.getByRole("tab", { name: "TypeScript" }).click();
  await press(page, "Create a key and copy");
  await expect(page.getByText("copied the snippet")).toBeVisible();
  const snippet = await page.evaluate(() => navigator.clipboard.readText());
  const ran = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", snippet], { cwd: ROOT });
  expect(ran.stdout).toContain("the_tool");

  await page.getByRole("tab", { name: "claude.ai" }).click();
  await expect(page.getByRole("tabpanel")).toContainText("127.0.0.1 is not on the public internet");
  await audit(page, "connect-cloud");
  await press(page, "Let people sign in with OAuth");
  await press(page, "Let people sign in");
  await expect
    .poll(async () => (await post({ url: server.url }, rpc("tools/list"))).headers.get("www-authenticate"))
    .toContain("resource_metadata");
});
