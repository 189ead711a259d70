import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { connect, toolReply } from "../support/clients";
import { ADMIN_TOKEN } from "../support/studio";
import { audit } from "./axe";
import { test, workbench } from "./workbench";

test("an agent's edit appears in the open workbench, where search is switched on", async ({ page, studio }) => {
  const { items, editor, result, run } = workbench(page);
  const server = await createServer(studio, codeTools({ first: "return 1;" }));
  await page.goto(`/servers/${server.name}`);
  await expect(editor.getByRole("list", { name: "Problems" })).toContainText("first has no description");
  const changes = [{ kind: "tool", name: "added", content: { handler: { type: "text", text: "From the agent" } } }];
  await toolReply({ url: `${studio.url}/api/v1/mcp`, token: ADMIN_TOKEN }, "edit_draft", {
    server: server.name,
    changes,
  });
  await expect(items.getByRole("link", { name: "added" })).toBeVisible();

  await items.getByRole("link", { name: "About" }).click();
  await page.getByLabel("Let clients search the tools").check();
  await audit(page, "tool-search");
  await items.getByRole("link", { name: "added" }).click();
  await run();
  await expect(result).toContainText("From the agent");
  await editor.getByRole("button", { name: /actions/i }).click();
  await page.getByRole("menuitem", { name: "Keep it listed" }).click();
  const client = await connect("modern", server.draft);
  await expect
    .poll(async () => (await client.listTools(undefined, { cacheMode: "bypass" })).tools.map(({ name }) => name))
    .toEqual(["added", "search_tools", "call_tool", "call_read_only_tool"]);
  await client.close();

  await page.goto("/account");
  await expect(page.getByRole("region", { name: "Let an agent build servers" })).toContainText(
    `${studio.url}/api/v1/mcp`,
  );
});
