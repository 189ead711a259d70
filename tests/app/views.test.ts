import fc from "fast-check";
import { expect, inject, onTestFinished, test } from "vitest";
import { guessAxes, rowsIn } from "@/runtime/definition/rows-in";
import { ticksFor } from "@/runtime/views/browser/ticks";
import { settingsScript } from "@/runtime/views/document";
import { codeTools, createServer } from "../support/api";
import { connect, ERAS, newClient, textOf } from "../support/clients";
import { exported, stdioTransport, unpacked } from "../support/exported";
import { removeDir } from "../support/studio";

const HTML = "<!doctype html><p>{{args.x}}</p>";
const csp = { connectDomains: ["https://api.example.com"] };

function withViews(views, more = {}) {
  const source = "return ctx.result({ content: [], structuredContent: { rows: [{ a: 1 }] } });";
  const { tools, files } = codeTools(
    Object.fromEntries(Object.entries(views).map(([name, view]) => [name, { source, view }])),
  );
  return { tools, files: { ...files, ...more } };
}

const definition = withViews(
  {
    table: { type: "table" },
    chart: { type: "chart" },
    page: { type: "code", file: "page.html", csp },
    script: { type: "code", file: "view.ts" },
  },
  {
    "page.html": HTML,
    "view.ts": 'import "./view.css"; document.title = "<!--<script></script>" as string;',
    "view.css": "p { color: red }",
  },
);

async function expectViews(client, server) {
  onTestFinished(() => client.close());
  const documents = {};
  for (const { name, _meta } of (await client.listTools()).tools) {
    expect(_meta).toEqual({
      ui: { resourceUri: `ui://${server.name}/${name}` },
      "ui/resourceUri": `ui://${server.name}/${name}`,
    });
    [documents[name]] = (await client.readResource({ uri: _meta.ui.resourceUri })).contents;
    expect(documents[name].mimeType).toBe("text/html;profile=mcp-app");
  }
  expect(Math.max(...[documents.table, documents.chart].map(({ text }) => Buffer.byteLength(text)))).toBeLessThan(
    60_000,
  );
  expect(documents.page).toMatchObject({ text: HTML, _meta: { ui: { csp } } });
  expect(documents.script.text).toContain("p{color:red}");
  expect(documents.script.text).not.toContain("<!--");
  expect(textOf(await client.callTool({ name: "table" }))).toBe('{"rows":[{"a":1}]}');
}

test.each(ERAS)("each view is a resource for a %s client, and the result is whole as text", async (era) => {
  const server = await createServer(inject("studio"), definition);
  await expectViews(await connect(era, await server.publish()), server);
});

test("an export serves the same", async () => {
  const server = await createServer(inject("studio"), definition);
  const { dir, command } = unpacked(await exported(server, "format=npm"));
  onTestFinished(() => removeDir(dir));
  const client = newClient("modern");
  await client.connect(stdioTransport("modern", command));
  await expectViews(client, server);
});

test("a view is open to those who may use its tool, and to nobody else", async () => {
  const { tools, files } = withViews({ secret: { type: "table" } });
  const server = await createServer(inject("studio"), { tools: [{ ...tools[0], groups: ["staff"] }], files });
  const outsider = await connect("modern", await server.publish());
  const { key } = await server.must("POST", "/keys", { label: "named", tools: ["secret"] });
  const named = await connect("modern", { url: server.url, token: key });
  onTestFinished(() => Promise.all([outsider.close(), named.close()]));
  const uri = `ui://${server.name}/secret`;
  expect((await outsider.listResources()).resources).toEqual([]);
  await expect(outsider.readResource({ uri })).rejects.toThrow("not found");
  expect((await named.readResource({ uri })).contents[0].uri).toBe(uri);
});

test.each([
  [{ "v.tsx": "export default () => <p />;" }, /v.tsx:1:1: This view needs react among/],
  [{ "v.tsx": 'import "node:fs";' }, /v.tsx:1:8: .*a view runs in a browser/],
  [{ "v.tsx": 'import "/etc/passwd";' }, /v.tsx:1:8: Cannot import/],
  [
    { "v.tsx": 'import "./a.css";', "a.css": "\np { background: url(../../etc/passwd) }" },
    /a.css:2:\d+: Cannot import/,
  ],
  [{ "v.tsx": "const a = ;" }, /v.tsx:1:11: /],
  [{}, /file v.tsx does not exist/],
])("a view that cannot be built is a problem that stops a publish: %j", async (files, words) => {
  const server = await createServer(inject("studio"), withViews({ shown: { type: "code", file: "v.tsx" } }, files));
  expect((await server.problems())[0]).toMatchObject({
    severity: "error",
    message: expect.stringMatching(words),
  });
  expect((await server.call("POST", "/versions", { force: true })).status).toBe(422);
});

test("Problems warns of a row's button that cannot work", async () => {
  const actions = [
    { label: "A", tool: "gone" },
    { label: "B", tool: "close", arguments: { wrong: "id" } },
  ];
  const { tools, files } = withViews({ list: { type: "table", actions } });
  const inputSchema = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
  const close = {
    name: "close",
    inputSchema,
    _meta: { ui: { visibility: ["model"] } },
    handler: { type: "text", text: "" },
  };
  const problems = await (await createServer(inject("studio"), { tools: [...tools, close], files })).problems();
  expect(problems.map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
    "warning: This server has no tool gone, or it is switched off.",
    "warning: close takes no input wrong.",
    "warning: The button B calls close, which views cannot call.",
    "warning: The button B gives close no id, which it requires.",
  ]);
});

test("no text in a view's settings can end its script, and each comes back as it was", () => {
  const text = fc
    .array(fc.oneof(fc.string(), fc.constantFrom("</script>", "<!--", "\\", '"', "\u2028")))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (label) => {
      const [script, page] = [settingsScript({ label }), {}];
      new Function("globalThis", script)(page);
      expect([script.includes("<"), page.viewSettings]).toEqual([false, { label }]);
    }),
    { seed: 17 },
  );
});

test("a chart's scale holds every value and zero, in a few steps", () => {
  fc.assert(
    fc.property(fc.array(fc.integer().map((whole) => whole / 1_000)), (values) => {
      const ticks = ticksFor(values);
      const slack = 1e-9 * (ticks.at(-1) - ticks[0]);
      expect([0, ...values].every((value) => value >= ticks[0] - slack && value <= ticks.at(-1) + slack)).toBe(true);
      expect(ticks.length).toBeLessThanOrEqual(7);
    }),
    { seed: 17 },
  );
});

test("rows are found in a list, an SQL result and a page, and a database's decimals count as numbers", () => {
  const rows = [{ id: 1, day: "Mon", sum: "12.50" }];
  for (const value of [rows, { errors: [], rows }, { result: { rows }, nextCursor: "a" }])
    expect(rowsIn(value)).toBe(rows);
  expect(guessAxes(rows)).toEqual({ x: "day", y: ["sum"] });
});
