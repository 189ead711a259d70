import { expect } from "@playwright/test";
import { connect, ERAS, post, rpc } from "../support/clients";
import { startStudio } from "../support/studio";
import { ACCOUNT, watched as test, workbench } from "./workbench";

const greeter = (body) => `import type { Tool } from "mortise";
const handler: Tool<"greet"> = async (args, ctx) => {
${body}
};
export default handler;
`;

let studio;
test.afterEach(async ({ page }) => {
  await page.close();
  await studio.remove();
});

test("from the one-time link to a published server that real clients use", async ({ page }) => {
  const { editor, playground, code, items, result, saved, writeCode, run } = workbench(page);
  const endpoint = {};

  await test.step("1. The link creates the first admin", async () => {
    studio = await startStudio({ command: [process.execPath, "scripts/start.mjs"], env: { MORTISE_ADMIN_TOKEN: "" } });
    await page.goto(studio.setupLink);
    await page.getByLabel("Name").fill(ACCOUNT.name);
    await page.getByLabel("Email").fill(ACCOUNT.email);
    await page.getByLabel("Password").fill(ACCOUNT.password);
    await page.getByRole("button", { name: "Create account" }).click();
    await expect(page.getByText("No servers yet")).toBeVisible();
  });

  await test.step("2. A blank server opens in the workbench", async () => {
    await page.getByRole("button", { name: "New server" }).click();
    await page.getByLabel("Name").fill("team");
    await page.getByRole("button", { name: "Create server" }).click();
    for (const pane of [items, editor, playground]) await expect(pane).toBeVisible();
  });

  await test.step("3. A tool's code is checked against its form", async () => {
    await page.getByRole("button", { name: "Add a tool" }).click();
    await page.keyboard.type("greet");
    await editor.getByLabel("Description", { exact: true }).fill("Say hello.");
    await editor.getByRole("button", { name: "Add input" }).click();
    await page.keyboard.type("who");
    await expect(code).toContainText('Tool<"greet">');
    await writeCode(greeter('  return "Hello " + args.whom + ctx.caller.type;'));
    await expect(code.locator(".squiggly-warning")).toHaveCount(1);
    await expect(code.locator(".squiggly-error")).toHaveCount(1, { timeout: 40_000 });
    await editor.getByLabel("Input name").fill("whom");
    await expect(code.locator(".squiggly-error")).toHaveCount(0);
    await editor.getByLabel("Input name").fill("who");
    await expect(page).toHaveURL(/\/servers\/team\/build\/tools\/greet$/);
  });

  await test.step("4. The playground points to a build error and a throw, then shows a result", async () => {
    await playground.getByLabel("who", { exact: true }).fill("world");
    await writeCode(greeter("  return (;"));
    await run();
    await expect(result).toContainText("Build error");
    await expect(result.getByRole("link")).toHaveText("tools/greet.ts:3:11");

    await writeCode(greeter('  console.log("before");\n  throw new Error("Not yet");'));
    await page.keyboard.press("ControlOrMeta+Enter");
    await expect(result).toContainText("Not yet");
    await result.getByRole("link", { name: "tools/greet.ts:4:9" }).click();
    await expect(code.locator(".active-line-number")).toHaveText("4");

    await writeCode(greeter('  console.log("greeting", args.who);\n  return "Hello " + args.who;'));
    const request = page.waitForRequest((each) => each.postData()?.includes("tools/call"));
    await run();
    expect((await request).url()).toBe(`${studio.url}/mcp/team/draft`);
    await expect(result).toHaveText("Hello world");
    await expect(playground.getByRole("status", { name: "Outcome" })).toHaveText(/^OK[\d.]+ m?s$/);
    await playground.getByRole("tab", { name: "Console" }).click();
    await expect(result).toHaveText("greeting world");
    await playground.getByRole("tab", { name: "Wire" }).click();
    await expect(result.locator("summary")).toHaveText([/^server\/discover/, /^result/, /^tools\/call/, /^result/]);
  });

  await test.step("3 and 4. A resource, a template and a prompt are added and run", async () => {
    await items.getByRole("button", { name: "Add resource" }).click();
    await page.getByRole("menuitem", { name: "One document" }).click();
    await editor.getByLabel("URI", { exact: true }).fill("team://rules");
    await editor.getByLabel("Text", { exact: true }).fill("Be kind. <img src=x onerror=alert(1)>");
    await run();
    await expect(result).toContainText("Be kind. <img src=x onerror=alert(1)>");

    await items.getByRole("button", { name: "Add resource" }).click();
    await page.getByRole("menuitem", { name: "Resource template" }).click();
    await editor.getByLabel("URI template").fill("team://rooms/{room}");
    await editor.getByLabel("Handler type").selectOption("Code");
    await playground.getByLabel("room", { exact: true }).fill("East wing/2");
    await run();
    await expect(result).toContainText('"room": "East wing/2"');

    await items.getByRole("button", { name: "Add prompt" }).click();
    await page.keyboard.type("welcome");
    await editor.getByRole("button", { name: "Add argument" }).click();
    await page.keyboard.type("role");
    await editor.getByLabel("Message", { exact: true }).fill("Welcome our new {{args.role}}.");
    await playground.getByLabel("role", { exact: true }).fill("designer");
    await run();
    await expect(result).toContainText("Welcome our new designer.");
  });

  await test.step("5. One press of Publish gives a URL, a key and snippets", async () => {
    await page.getByRole("button", { name: "Publish" }).click();
    const dialog = page.getByRole("dialog", { name: "Version 1 is live" });
    const shown = (name) => dialog.getByRole("figure", { name, exact: true }).innerText();
    Object.assign(endpoint, { url: await shown("URL"), token: await shown("Key") });
    expect(endpoint.url).toBe(`${studio.url}/mcp/team`);
    const snippet = async (host) => {
      await dialog.getByRole("tab", { name: host }).click();
      return shown(`${host} snippet`);
    };
    const bearer = `Bearer ${endpoint.token}`;
    expect(await snippet("Claude Code")).toBe(
      `claude mcp add --scope user --transport http team ${endpoint.url} --header "Authorization: ${bearer}"`,
    );
    expect(JSON.parse(await snippet("Claude Desktop")).mcpServers.team).toEqual({
      command: "npx",
      args: ["-y", "mcp-remote", endpoint.url, "--header", `Authorization:\${AUTH}`],
      env: { AUTH: bearer },
    });
    expect(JSON.parse(await snippet("Cursor")).mcpServers.team).toEqual({
      url: endpoint.url,
      headers: { Authorization: bearer },
    });
    expect(JSON.parse(await snippet("VS Code"))).toMatchObject({
      inputs: [{ id: "team-key", password: true }],
      servers: { team: { type: "http", url: endpoint.url, headers: { Authorization: `Bearer \${input:team-key}` } } },
    });
    await dialog.getByRole("button", { name: "Done" }).click();

    await items.getByRole("link", { name: "greet" }).click();
    await writeCode(greeter('  return "Unpublished";'));
    await saved();
  });

  async function clientsUseTheLiveVersion() {
    expect((await post({ url: endpoint.url }, rpc("tools/list"))).status).toBe(401);
    for (const era of ERAS) {
      const client = await connect(era, endpoint);
      const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
      expect((await client.listTools()).tools).toEqual([
        {
          name: "greet",
          description: "Say hello.",
          inputSchema: { type: "object", properties: { who: { type: "string" } }, required: ["who"] },
        },
      ]);
      expect((await client.listResources()).resources).toMatchObject([{ uri: "team://rules" }]);
      expect((await client.listResourceTemplates()).resourceTemplates).toMatchObject([
        { uriTemplate: "team://rooms/{room}" },
      ]);
      expect((await client.listPrompts()).prompts).toEqual([
        { name: "welcome", arguments: [{ name: "role", required: true }] },
      ]);
      expect((await client.callTool({ name: "greet", arguments: { who: era } })).content[0].text).toBe(`Hello ${era}`);
      expect(await read("team://rules")).toMatch(/^Be kind/);
      expect(await read("team://rooms/7")).toBe('{"requested":{"room":"7"}}');
      expect((await client.getPrompt({ name: "welcome", arguments: { role: "cook" } })).messages[0].content.text).toBe(
        "Welcome our new cook.",
      );
      await client.close();
    }
  }

  await test.step("6. Both clients use all of it, before and after a restart", async () => {
    await clientsUseTheLiveVersion();
    studio = await studio.restart();
    await clientsUseTheLiveVersion();
    await page.reload();
    await expect(code).toContainText("Unpublished");
  });
});
