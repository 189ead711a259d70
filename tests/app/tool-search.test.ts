import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { answeringClient, callOnce, connect, ERAS, httpTransport, textOf } from "../support/clients";
import { exported, listening, unpacked } from "../support/exported";
import { removeDir } from "../support/studio";
import { taskClient } from "../support/tasks";

const studio = inject("studio");
const reads = { annotations: { readOnlyHint: true } };
const inputSchema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const { tools, files } = codeTools({
  get_invoice: {
    source: "return { id: args.id };",
    description: "Reads one invoice",
    inputSchema,
    aliases: ["read_bill"],
    ...reads,
  },
  deleteInvoice: { source: 'return "Deleted";', description: "Removes it for good", confirm: "Really?" },
  export_invoices: { source: 'return "Exported";', task: {} },
  secret_invoice: { source: "return 1;", hidden: true },
  old_invoice: { source: "return 1;", disabled: true },
  whoami: { source: "return 1;", alwaysListed: true, description: "Mail boxes, an HTTPHeader, 用户的订单列表" },
});
const filler = Array.from({ length: 1_000 }, (_, index) => ({
  name: `filler_${index}`,
  handler: { type: "text", text: "" },
}));
const byPath = {
  name: "op_7",
  "x-openapi": { operation: "GET /", tags: ["Logistics"] },
  handler: { type: "http", method: "GET", url: "https://private-host.invalid/warehouses" },
};
const definition = { toolSearch: true, tools: [...tools, byPath, ...filler], files };
const found = async (endpoint, query) =>
  (await callOnce(endpoint, "search_tools", { query })).structuredContent.tools.map(({ name }) => name);

describe.each(["hosted", "exported"])("a server of a thousand tools that is %s", (target) => {
  let endpoint, installed;
  beforeAll(async () => {
    const server = await createServer(studio, definition);
    endpoint = await server.publish();
    if (target === "hosted") return;
    installed = unpacked(await exported(server, "format=npm"));
    endpoint = await listening([installed.command, "--http", "--port", "0"], { HOME: installed.dir });
  });
  afterAll(async () => {
    await endpoint.stop?.();
    if (installed) removeDir(installed.dir);
  });

  test.each(ERAS)("lists four to a %s client, and runs the others with their own checks", async (era) => {
    const client = await connect(era, endpoint);
    onTestFinished(() => client.close());
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      "whoami",
      "search_tools",
      "call_tool",
      "call_read_only_tool",
    ]);
    const through = async (outer, name, args) =>
      textOf(await client.callTool({ name: outer, arguments: { name, arguments: args } }));
    expect(JSON.parse(await through("call_read_only_tool", "read_bill", { id: 7 }))).toEqual({ id: 7 });
    expect(await through("call_tool", "get_invoice", { id: "x" })).toMatch(/^Invalid arguments for get_invoice/);
    expect(await through("call_tool", "get_invoice", "{}")).toMatch(/^Invalid arguments for call_tool/);
    expect(await through("call_read_only_tool", "deleteInvoice")).toContain("is not read-only");
    for (const name of ["secret_invoice", "old_invoice", "call_tool", "nothing"])
      expect(await through("call_tool", name)).toContain("There is no tool named");
  });

  test.each(ERAS)("asks a %s client for the real tool's confirmation", async (era) => {
    const asked = [];
    const client = answeringClient(era, {
      "elicitation/create": (params) => asked.push(params) && { action: "accept", content: {} },
    });
    await client.connect(httpTransport(era, endpoint));
    onTestFinished(() => client.close());
    expect(textOf(await client.callTool({ name: "call_tool", arguments: { name: "deleteInvoice" } }))).toBe("Deleted");
    expect(JSON.stringify(asked)).toContain("Really?");
  });

  test("finds tools by name, description, path and tag, and starts a task", async () => {
    expect((await found(endpoint, "invoices")).sort()).toEqual(["deleteInvoice", "export_invoices", "get_invoice"]);
    for (const [query, best] of Object.entries({
      "delete an invoice": "deleteInvoice",
      warehouse: "op_7",
      logistics: "op_7",
      read_bill: "get_invoice",
      box: "whoami",
      header: "whoami",
      订单: "whoami",
      filler_512: "filler_512",
    }))
      expect((await found(endpoint, query))[0]).toBe(best);
    expect(await found(endpoint, "private host")).toEqual([]);
    expect((await callOnce(endpoint, "search_tools", { query: "reads one" })).structuredContent.tools[0]).toEqual({
      name: "get_invoice",
      description: "Reads one invoice",
      inputSchema,
      readOnly: true,
    });
    const tasks = taskClient(endpoint);
    expect(
      textOf((await tasks.until(await tasks.start("call_tool", { name: "export_invoices" }), "completed")).result),
    ).toBe("Exported");
  });
});

test("a key's limits, groups and the log apply to the real tool, and switching search off is a break", async () => {
  const limited = tools.map((tool) => (tool.name === "export_invoices" ? { ...tool, groups: ["finance"] } : tool));
  const server = await createServer(studio, { toolSearch: true, tools: limited, files });
  expect((await found(await server.publish(), "invoice")).sort()).toEqual(["deleteInvoice", "get_invoice"]);
  const narrow = {
    url: server.url,
    token: (await server.must("POST", "/keys", { label: "a", tools: ["get_invoice"] })).key,
  };
  expect(await found(narrow, "invoice")).toEqual(["get_invoice"]);
  expect(textOf(await callOnce(narrow, "call_tool", { name: "whoami" }))).toContain("There is no tool named");
  for (const endpoint of [narrow, server.draft]) {
    await callOnce(endpoint, "call_tool", { name: "get_invoice", arguments: { id: 3 } });
    expect(await server.lastCall()).toMatchObject({ name: "get_invoice", arguments: '{"id":3}', outcome: "ok" });
  }
  await server.save({ tools: limited, files });
  expect((await server.call("POST", "/versions", {})).text).toContain("Tool search was switched off");
});

test("an author's own call_tool is left alone, until search needs its name", async () => {
  const own = codeTools({ call_tool: "return args.name;" });
  const server = await createServer(studio, own);
  expect(textOf(await callOnce(server.draft, "call_tool", { name: "x" }))).toBe("x");
  expect((await server.lastCall()).name).toBe("call_tool");
  await server.save({ ...own, toolSearch: true });
  expect((await server.call("POST", "/versions", { force: true })).text).toContain(
    "Mortise adds a tool named call_tool",
  );
});
