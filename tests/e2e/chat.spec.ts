import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { toolReply } from "../support/clients";
import { addProvider, byFirstWord, KEY, TICKETS } from "../support/provider";
import { audit } from "./axe";
import { press, tab, test, workbench } from "./workbench";

test("a chat runs tools with permission, passes questions on, and loses nothing to a failure", async ({
  page,
  studio,
}) => {
  const { playground } = workbench(page);
  const server = await createServer(
    studio,
    codeTools({
      list: {
        source: 'console.log("listing"); return [{ id: 1, title: "Printer" }];',
        annotations: { readOnlyHint: true },
        view: { type: "table" },
      },
      close: { source: 'await ctx.store.set("closed", true); return "Closed";', confirm: "Close it?" },
      ping: { source: "return 1;", annotations: { readOnlyHint: true } },
    }),
  );
  const say = async (text) => {
    await playground.getByLabel("Message").fill(text);
    await page.keyboard.press("Enter");
  };
  const closed = async () => (await server.must("GET", "/store/draft")).entries.length;
  await page.goto(`/servers/${server.name}`);
  await playground.getByRole("radio", { name: "Chat" }).click();
  await expect(playground).toContainText("No model is set up");

  const answers = [];
  const provider = await addProvider(studio, "anthropic", () => answers.shift());
  try {
    await provider.put({ key: "mistyped-key" });
    await playground.getByRole("link", { name: "Add a provider" }).click();
    await press(page, `Change ${provider.name}`);
    await page.getByLabel("Key", { exact: true }).fill(` ${KEY} `);
    await audit(page, "provider");
    await press(page, "Save");
    await expect(page.getByRole("dialog")).toBeHidden();
    await page.goBack();

    answers.push({ calls: [["list"]] }, { status: 429 }, { text: "One is **open**. <img src=x> ![a](/healthz)" });
    await say("What is open?");
    await expect(playground.getByRole("alert")).toContainText("rate limit");
    const list = playground.getByRole("region", { name: "Call of list" });
    await expect(list.frameLocator("iframe").frameLocator("iframe").getByRole("table")).toContainText("Printer");
    await list.getByRole("tab", { name: "Console" }).click();
    await expect(list).toContainText("listing");
    await page.reload();
    await press(playground, "Go on");
    await expect(playground.locator("strong")).toHaveText("open");
    await expect(playground.locator("img")).toHaveCount(0);
    expect(provider.requests.at(-1).results).toEqual(['[{"id":1,"title":"Printer"}]']);
    await expect(playground.getByRole("status", { name: "Tokens" })).toHaveText("22 tokens in, 14 out");
    await press(playground, "Save as eval");
    await expect
      .poll(async () => (await server.must("GET", "")).evals)
      .toEqual([{ prompt: "What is open?", tool: "list" }]);

    answers.push({ calls: [["close"]] }, { calls: [["close"]] }, { text: "It is closed." });
    await say("Close it");
    await expect(playground.getByRole("button", { name: "Allow" })).toBeVisible();
    await expect(playground.getByLabel("Source")).toBeDisabled();
    await audit(page, "chat");
    await press(playground, "Deny");
    await expect.poll(() => provider.requests.at(-1).results.at(-1)).toMatch(/did not allow/);
    await tab(page, "Calls");
    await tab(page, "Build");
    await press(playground, "Allow");
    await expect(playground).toContainText("Close it?");
    expect(await closed()).toBe(0);
    await press(playground, "Accept");
    await expect(playground).toContainText("It is closed.");
    expect(await closed()).toBe(1);

    await press(playground, "New chat");
    answers.push(...Array(10).fill({ calls: [["ping"]] }), { text: "Still going", ending: "hang" });
    await say("Loop");
    await expect(playground).toContainText("It has taken 10 steps", { timeout: 60_000 });
    await press(playground, "Go on");
    await expect(playground).toContainText("Still going");
    await press(playground, "Stop");
    await provider.requests.at(-1).closed;
    await expect(playground).toContainText("It was stopped.");
  } finally {
    await provider.remove();
  }
});

test("evals are run, improved and shown at a publish", async ({ page, studio }) => {
  const server = await createServer(studio, { ...TICKETS, evals: TICKETS.evals.slice(0, 1) });
  const [key, provider] = [await server.publish(), await addProvider(studio, "compatible", byFirstWord)];
  const [evals, dialog] = [page.getByRole("region", { name: "Evals" }), page.getByRole("dialog")];
  try {
    await page.goto(`/servers/${server.name}/tests`);
    await press(evals, "Add an eval");
    await dialog.getByLabel("Prompt").fill("Close 2");
    await dialog.getByLabel("It should call").selectOption("other");
    await press(dialog, "Save");
    await expect(evals.getByRole("status", { name: "Requests" })).toHaveText("It makes 6 requests.");
    await press(evals, "Run evals");
    await expect(evals.getByRole("listitem", { name: "Close 2" })).toContainText("chose get_ticket (3 times)");

    await press(evals, "Improve");
    await expect(dialog).toContainText("It makes 7 requests.");
    await press(dialog, "Ask for a proposal");
    await expect(dialog.getByRole("status", { name: "Rates" })).toContainText(
      "Before 3 of 6 (50%) after 6 of 6 (100%)",
    );
    await audit(page, "improve");
    expect((await server.must("GET", "")).tools[1].name).toBe("other");
    await press(dialog, "Accept");
    await expect(evals).toContainText("Stale");
    await expect(evals.getByRole("status", { name: "Requests" })).toHaveText("It makes 12 requests.");
    await press(evals, "Run evals");
    await expect(evals.getByRole("status", { name: "Last run" })).toContainText("Draft 6 of 6 (100%)v1 3 of 6 (50%)");
    await audit(page, "evals");

    await press(page, "Publish");
    await expect(dialog.getByRole("region", { name: "Evals" })).toContainText("6 of 6");
    await press(dialog, "Publish changes");
    await expect(dialog).toContainText("Version 2 is live");
    for (const name of ["other", "close_ticket"])
      expect((await toolReply(key, name, { id: 2 })).result.content[0].text).toBe("Closed 2");
    expect((await server.must("GET", "")).evals[1].tool).toBe("close_ticket");
  } finally {
    await provider.remove();
  }
});
