import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { test, workbench } from "./workbench";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

async function open(page, studio, fields) {
  const server = await createServer(studio, fields);
  await page.goto(`/servers/${server.name}`);
  const bench = workbench(page);
  return { ...bench, server, start: () => bench.playground.getByRole("button", { name: "Run", exact: true }).click() };
}

for (const revision of ["2026-07-28", "2025-11-25"]) {
  test(`as a ${revision} client it answers questions, shows progress and logs as they come, and cancels`, async ({
    page,
    studio,
  }) => {
    const { playground, items, result, start, server } = await open(
      page,
      studio,
      codeTools({
        ask: `console.log("round");
          const size = { type: "string", oneOf: [{ const: "s", title: "Small" }, { const: "l", title: "Large" }] };
          const extras = { type: "array", minItems: 1, items: { type: "string", enum: ["ice", "lime"] } };
          const [order] = await Promise.all([
            ctx.elicit({ message: "Your order?", schema: { properties: { size, extras }, required: ["size"] } }),
            ctx.elicit({ message: "Pay here", url: "javascript:alert(1)" }),
          ]);
          return [ctx.client.protocolVersion, order.content, (await ctx.sample("A slogan?")).text, (await ctx.roots()).roots[0].uri];`,
        slow: 'ctx.progress(1, 4, "Warming up"); ctx.log("info", "Halfway"); await new Promise(() => {});',
      }),
    );
    await playground.getByLabel("Protocol revision").selectOption(revision);
    await start();
    const card = (text) => playground.getByRole("form").filter({ hasText: text });
    await card("Your order?").getByRole("button", { name: "Accept" }).click();
    await expect(card("Your order?")).toContainText("This is required.");
    await card("Your order?").getByLabel("size", { exact: true }).selectOption("Large");
    await card("Your order?").getByLabel("lime").check();
    await card("Your order?").getByLabel("lime").uncheck();
    await card("Your order?").getByRole("button", { name: "Accept" }).click();
    await expect(card("Your order?")).toContainText("too few items");
    await card("Your order?").getByLabel("lime").check();
    await card("Your order?").getByRole("button", { name: "Accept" }).click();
    await expect(card("Pay here")).toContainText("javascript:alert(1)");
    await expect(card("Pay here").getByRole("link")).toHaveCount(0);
    await card("Pay here").getByRole("button", { name: "Decline" }).click();
    await playground.getByLabel("The model's answer").fill("Drink up");
    await card("A slogan?").getByRole("button", { name: "Send" }).click();
    await card("folders").getByRole("button", { name: "Send" }).click();
    await expect(result.locator("pre")).toHaveText(
      JSON.stringify([revision, { size: "l", extras: ["lime"] }, "Drink up", "file:///project"], null, 2),
    );
    await expect(playground.getByRole("tab", { name: "Console" })).toHaveText("Console4");

    await items.getByRole("link", { name: "slow" }).click();
    await start();
    await expect(result).toContainText("1 of 4 · Warming up");
    await expect(result.getByRole("list", { name: "Log messages" })).toContainText("Halfway");
    await playground.getByRole("button", { name: "Cancel" }).click();
    await expect(result).toContainText("Cancelled");
    expect(await server.lastCall()).toMatchObject({ name: "slow", outcome: "cancelled" });
  });
}

test("a confirmation is set in the form, what it stores shows in Store, and a version runs beside the draft", async ({
  page,
  studio,
}) => {
  const source = 'return "v" + (await ctx.store.update("runs", (old = 0) => old + 1));';
  const { editor, playground, result, start, run, server, saved } = await open(
    page,
    studio,
    codeTools({ remove: { source, inputSchema: { type: "object", properties: { id: { type: "integer" } } } } }),
  );
  await server.publish();
  await page.reload();
  await editor.getByLabel("Ask the person first").check();
  await editor.getByLabel("Question").fill("Delete ticket {{args.id}}?");
  await playground.getByLabel("id", { exact: true }).fill("7");
  await start();
  await expect(playground).toContainText("Delete ticket 7?");
  await playground.getByRole("button", { name: "Decline" }).click();
  await expect(result).toContainText("declined, so the tool did not run");
  await start();
  await playground.getByRole("button", { name: "Accept" }).click();
  await expect(result).toHaveText("v1");
  await playground.getByLabel("Source").selectOption("v1");
  await run();
  await expect(result).toHaveText("v2");
  await saved();

  await page.getByRole("link", { name: "Store" }).click();
  await expect(page.getByRole("listitem").locator("summary")).toHaveText("runs2");
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByRole("button", { name: "Clear store" }).click();
  await expect(page.getByText("Nothing is stored")).toBeVisible();
});

test("an uploaded image is embedded in a prompt, which offers suggestions; audio plays", async ({ page, studio }) => {
  const { editor, playground, items, result, run, server, saved } = await open(
    page,
    studio,
    codeTools({ sound: 'return new Blob(["RIFF"], { type: "audio/wav" });' }),
  );
  await run();
  await expect(result.locator("audio")).toHaveAttribute("src", "data:audio/wav;base64,UklGRg==");

  await items.getByRole("button", { name: "Add resource" }).click();
  await page.getByRole("menuitem", { name: "One document" }).click();
  await editor.getByLabel("Handler type").selectOption("File");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    editor.getByRole("button", { name: "Upload a file" }).click(),
  ]);
  await chooser.setFiles({ name: "dot.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") });
  await expect(editor.getByLabel("MIME type")).toHaveValue("image/png");
  await editor.getByText("Caching, hints and icon").click();
  await editor.getByLabel("Clients may cache it for").fill("1.5");
  await editor.getByLabel("For the model").check();
  await editor.getByLabel("Icon", { exact: true }).fill("https://example.com/icon.png");

  await items.getByRole("button", { name: "Add prompt" }).click();
  for (const name of ["tone", "order"]) {
    await editor.getByRole("button", { name: "Add argument" }).click();
    await page.keyboard.type(name);
  }
  await editor.getByRole("button", { name: "Embed a resource" }).click();
  await editor.getByText("Suggestions and icon").click();
  await editor.getByLabel("Suggestions for tone").selectOption("From a list");
  await editor.getByLabel("Values for tone").fill("calm, curt, warm");
  await editor.getByLabel("Suggestions for order").selectOption("From code");
  await expect(items.getByRole("link", { name: "completions/" })).toBeVisible();
  const offered = (name) =>
    playground.getByLabel(name, { exact: true }).evaluate((input) => [...input.list.options].map(({ value }) => value));
  await playground.getByLabel("tone", { exact: true }).fill("c");
  await expect.poll(() => offered("tone")).toEqual(["calm", "curt"]);
  await playground.getByLabel("order", { exact: true }).fill("s");
  await expect.poll(() => offered("order")).toEqual(["second"]);
  await run();
  await expect(result.getByRole("img")).toHaveJSProperty("naturalWidth", 1);
  await saved();
  expect((await server.must("GET", "")).resources).toMatchObject([
    {
      cache: { ttlMs: 1_500 },
      annotations: { audience: ["assistant"] },
      icons: [{ src: "https://example.com/icon.png" }],
      handler: { base64: PIXEL },
    },
  ]);
});
