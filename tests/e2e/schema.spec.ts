import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { shot, test, workbench } from "./workbench";

test("a nested schema is built in the form, keeps what the form does not know, and runs", async ({ page, studio }) => {
  const { editor, playground, result, run, saved } = workbench(page);
  const inputSchema = {
    type: "object",
    properties: { odd: { type: "number", multipleOf: 5, "x-unit": "m" } },
    $comment: "kept",
  };
  const server = await createServer(studio, codeTools({ echo: { source: "return args;", inputSchema } }));
  await page.goto(`/servers/${server.name}`);
  const field = (name) => editor.getByRole("listitem", { name, exact: true });
  const add = async (button, name, kind) => {
    await editor.getByRole("button", { name: button, exact: true }).click();
    await page.keyboard.type(name);
    if (kind)
      await field(name)
        .getByLabel(/ type$/)
        .selectOption(kind);
  };
  await add("Add input", "lines", "list");
  await editor.getByLabel("Type of each entry of lines").selectOption("object");
  await add("Add field to lines", "size", "choice");
  await field("size").getByLabel("Choices").fill("S, M");
  await editor.getByRole("button", { name: "More about size" }).click();
  await field("size").getByLabel("May be null").check();
  await add("Add field to lines", "due");
  await field("due").getByLabel("required").uncheck();
  await editor.getByRole("button", { name: "More about due" }).click();
  await field("due").getByLabel("Format").selectOption("date-time");
  await editor.getByRole("button", { name: "More about odd" }).click();
  await expect(field("odd")).toContainText("multipleOf, x-unit");
  await field("odd").getByLabel("Minimum").pressSequentially("-2.5");
  await field("odd").getByLabel("Default").fill("10");
  await editor.getByRole("button", { name: "Move odd down" }).click();
  await expect(field("odd").getByLabel("Default")).toHaveValue("10");

  await playground.getByRole("button", { name: "Add to lines" }).click();
  await playground.getByLabel("size", { exact: true }).selectOption("M");
  await run();
  expect(JSON.parse(await result.locator("pre").innerText())).toEqual({ lines: [{ size: "M" }], odd: 10 });
  await shot(page, "schema");
  await saved();
  const line = {
    type: "object",
    properties: {
      size: { type: ["string", "null"], enum: ["S", "M", null] },
      due: { type: "string", format: "date-time" },
    },
    required: ["size"],
  };
  const stored = (await server.must("GET", "/tools/echo")).inputSchema;
  expect(stored).toEqual({
    ...inputSchema,
    properties: {
      lines: { type: "array", items: line },
      odd: { ...inputSchema.properties.odd, minimum: -2.5, default: 10 },
    },
    required: ["lines"],
  });
  expect(Object.keys(stored.properties)).toEqual(["lines", "odd"]);

  await editor.getByText("Outputs, hints and icon").click();
  await editor.getByRole("button", { name: "From a sample or the last result" }).click();
  await page.getByRole("button", { name: "Add its fields" }).click();
  await expect(editor.getByRole("region", { name: "Outputs" }).getByLabel("Field name")).toHaveValue("size");
  await editor
    .getByRole("radiogroup", { name: "Input view" })
    .or(editor.getByRole("group", { name: "Input view" }))
    .getByText("JSON")
    .click();
  await expect(editor.locator('[data-editor="Input schema"]')).toContainText('"lines"');
});

test("the playground tells unset from empty from null, never rewrites a number, and shows markup as text", async ({
  page,
  studio,
}) => {
  const { playground, result, run } = workbench(page);
  const markup = "<img src=x onerror=alert(1)>";
  const properties = {
    text: { anyOf: [{ type: "string" }, { type: "null" }], description: markup },
    tags: { type: "array", items: { type: "string" } },
    state: { type: ["string", "null"], enum: ["open", null] },
    ratio: { type: "number" },
    id: { type: "integer" },
    either: { oneOf: [{ type: "string" }, { type: "number" }] },
  };
  const server = await createServer(
    studio,
    codeTools({
      echo: { source: 'return "sent " + JSON.stringify(args);', inputSchema: { type: "object", properties } },
    }),
  );
  await page.goto(`/servers/${server.name}`);
  const input = (name) => playground.getByLabel(name, { exact: true });
  const button = (name) => playground.getByRole("button", { name }).click();
  const sends = async (args) => {
    await run();
    await expect(result).toHaveText(`sent ${JSON.stringify(args)}`);
  };
  await expect(playground).toContainText(markup);
  await sends({});
  await input("text").fill(markup);
  await button("Add to tags");
  await input("either").fill("5");
  await sends({ text: markup, tags: [""], either: 5 });
  await input("text").fill("");
  await button("Remove tags 1");
  await button("Unset either");
  await input("state").selectOption("open");
  await sends({ text: "", tags: [], state: "open" });
  for (const name of ["Send null for text", "Send null for state", "Unset tags"]) await button(name);
  await sends({ text: null, state: null });

  for (const typed of ["-", "1.", "1e"]) {
    await input("ratio").fill(typed);
    await expect(input("ratio")).toHaveValue(typed);
  }
  await input("id").fill("90071992547409910");
  await run();
  await expect(playground.getByRole("alert")).toHaveText([/Enter a number/, /too large/]);
  await page.reload();
  await expect(input("ratio")).toHaveValue("1e");
});
