import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { hasGitea, startGitea } from "../support/gitea";
import { audit } from "./axe";
import { command, press, shot, test, workbench } from "./workbench";

test("Gitea's description becomes a trimmed, paged tool with fixed inputs, with no JMESPath or code typed", async ({
  page,
  studio,
}) => {
  test.skip(!hasGitea(), "Gitea is not installed.");
  const gitea = await startGitea();
  try {
    const { editor, playground, items, result, run, saved } = workbench(page);
    const dialog = page.getByRole("dialog");
    const server = await createServer(studio);
    await page.goto(`/servers/${server.name}`);
    await press(editor, "From OpenAPI");
    await page.getByLabel("Description text").fill(`${gitea.url}/swagger.v1.json`);
    await press(dialog, "Read it");
    await press(dialog, "Approve and read it");
    await expect(dialog.getByLabel("Sign-in")).toHaveValue("AuthorizationHeaderToken");
    for (const [words, name] of [
      ["repository's issues list", /^issueListIssues /],
      ["create attachment", /^issueCreateIssueAttachment /],
    ]) {
      await dialog.getByLabel("Search operations").fill(words);
      await dialog.getByRole("checkbox", { name }).check();
    }
    await dialog.getByLabel("Source of owner").selectOption("From a variable");
    await dialog.getByLabel("Value of owner").fill("team");
    await dialog.getByLabel("Search operations").fill("issue");
    await audit(page, "picker");
    await dialog.getByRole("radio", { name: "Picked" }).click();
    await expect(dialog.getByRole("list", { name: "Operations" }).getByRole("listitem")).toHaveText([
      /^issue2 of 2/,
      /issueListIssues/,
      /Create an issue attachment/,
    ]);
    await press(dialog, "Add tools");
    await saved();
    await server.must("PUT", "/env/API_KEY", { value: gitea.authorization });

    await press(editor, "More about repo");
    await editor.getByLabel("Source of repo").selectOption("Fixed to a constant");
    await editor.getByLabel("Fixed value of repo").fill("web");
    await press(editor, "Also in 1 other tool");
    await expect(playground.getByLabel(/^(owner|repo)$/)).toHaveCount(0);
    await run();
    await shot(page, "offers");
    await press(playground, "Turn on paging");
    await press(playground, "Choose fields");
    for (const field of ["number", "title"]) await dialog.getByRole("checkbox", { name: field, exact: true }).check();
    await press(dialog, "Fields of user");
    await dialog.getByRole("checkbox", { name: "user.login", exact: true }).check();
    await expect(dialog.getByRole("status")).toHaveText(/^Before: about \d+,\d{3} tokens. After: about \d{3} tokens.$/);
    await audit(page, "fields");
    await press(dialog, "Keep these");
    await run();
    for (const first of [45, 25, 5]) {
      await expect(result).toContainText(
        new RegExp(`"result": \\[\\s+\\{\\s+"number": ${first},\\s+"user": \\{\\s+"login": "team"\\s+\\},\\s+"title"`),
      );
      await press(playground, "Save as test");
      await press(dialog, "Save test");
      if (first > 5) await press(playground, "Next page");
    }
    await expect(playground.getByRole("button", { name: /Next page|Turn on paging/ })).toHaveCount(0);
    await editor.getByRole("tab", { name: "Paging" }).click();
    await shot(page, "paging");

    await press(editor, "Convert to code");
    await expect(workbench(page).code).toContainText("ctx.http");
    await run();
    await press(playground, "Next page");
    await expect(result).toContainText('"number": 25');
    await saved();
    expect((await server.must("POST", "/test-runs", {})).results.map(({ status }) => status)).toEqual(
      Array(3).fill("passed"),
    );

    await items.getByRole("link", { name: "issueCreateIssueAttachment" }).click();
    await playground.getByLabel("index", { exact: true }).fill("1");
    await playground
      .locator("input[type=file]")
      .setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("hello") });
    await expect(playground).toContainText("note.txt · 5 bytes");
    await run();
    await expect(result).toContainText(/"name": "note.txt",\s+"size": 5/);
    await shot(page, "upload");

    await command(page, "openapi");
    await page.getByLabel("Description text").fill(`${gitea.url}/swagger.v1.json`);
    await press(dialog, "Read it");
    await dialog.getByLabel("Search operations").fill("issueGetIssue");
    await dialog.getByRole("checkbox", { name: /^issueGetIssue / }).check();
    await shot(page, "update");
    await press(dialog, "Update tools");
    await saved();
    expect((await server.must("GET", "/tools/issueGetIssue")).fixed).toEqual({ owner: "{{env.OWNER}}", repo: "web" });
  } finally {
    await gitea.stop();
  }
});

test("tools are renamed, described and switched off in one table, and a hidden one shows under its caller", async ({
  page,
  studio,
}) => {
  const { editor, playground, items, result, run, saved } = workbench(page);
  const dialog = page.getByRole("dialog");
  const tools = codeTools({
    outer: 'return ctx.call("middle");',
    middle: 'return ctx.call("leaf", {});',
    leaf: "return 7;",
    old_a: "return 1;",
    old_b: "return 1;",
  });
  const server = await createServer(studio, tools);
  await page.goto(`/servers/${server.name}`);
  await press(items, "All tools");
  await dialog.getByLabel("Description of leaf").fill("Gives seven. ".repeat(20));
  await dialog.getByRole("radio", { name: "Costliest first" }).click();
  await dialog.getByLabel("Name", { exact: true }).first().fill("seven");
  await dialog.getByLabel("Search tools").fill("old");
  await dialog.getByLabel("All 2 are on").uncheck();
  await dialog.getByLabel("Search tools").fill("");
  await expect(dialog.getByRole("status")).toHaveText(/^Clients see 3 of 5 · about \d+ tokens$/);
  await audit(page, "all-tools");
  await press(dialog, "Close");

  await items.getByRole("link", { name: "seven" }).click();
  await press(editor, "Actions for this tool");
  await page.getByRole("menuitem", { name: "Hide from clients" }).click();
  await run();
  await expect(result).toHaveText("7");
  await items.getByRole("link", { name: "outer" }).click();
  await run();
  await playground.getByRole("tab", { name: "Requests" }).click();
  await expect(result.getByRole("listitem").getByRole("listitem")).toContainText("seven");
  await shot(page, "nested");
  await saved();
  expect(
    (await server.must("GET", "")).tools.map(({ name, disabled, hidden }) => [name, disabled ?? hidden].join()),
  ).toEqual(["outer,", "middle,", "seven,true", "old_a,true", "old_b,true"]);
});

test("a file input that is made by hand is sent with one click", async ({ page, studio }) => {
  const { editor, saved } = workbench(page);
  const handler = { type: "http", method: "POST", url: "https://example.com", body: { title: "A" } };
  const server = await createServer(studio, { tools: [{ name: "upload", handler }] });
  await page.goto(`/servers/${server.name}`);
  await page.getByRole("link", { name: "upload", exact: true }).click();
  await press(editor, "Add input");
  await page.keyboard.type("doc");
  await page.keyboard.press("Tab");
  await editor.locator('select:has(option:text-is("file"))').first().selectOption("file");
  await shot(page, "file-offer");
  await press(editor, "Send doc as a form part");
  await saved();
  expect((await server.must("GET", "/tools/upload")).handler).toEqual({
    ...handler,
    bodyType: "multipart",
    body: { title: "A", doc: "{{args.doc}}" },
  });
});
