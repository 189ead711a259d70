import fc from "fast-check";
import { expect, test } from "vitest";
import { snippets } from "@/components/connect/snippets";
import { readPasted } from "@/lib/import/mcp/host-config";
import { nameFor, newApi } from "@/lib/import/mcp/new-api";
import { compiled } from "@/runtime/definition/template";
import { followRemoval, followRename } from "@/runtime/references/rewrite";

const [ADDRESS, BEARER] = ["https://mcp.example.com/mcp", "Bearer abc123456"];
const ENTRY = { url: ADDRESS, headers: { Authorization: BEARER } };
const CLEAN = JSON.stringify({ mcpServers: { desk: ENTRY } }, null, 2);
const read = (...args) => {
  const { name, url, headers } = readPasted(...args);
  return { name, url: url.href, headers };
};
const WANTED = { name: "desk", url: ADDRESS, headers: [["Authorization", BEARER]] };

test.each([
  ["a byte order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}\r\n`],
  ["a fence and no-break spaces", `\`\`\`json\n${CLEAN.replaceAll("  ", "\u00A0\u00A0")}\n\`\`\``],
  ["comments and trailing commas", `// mcp.json\n{"servers": {/* ours */ "desk": ${JSON.stringify(ENTRY)},},}`],
  [
    "VS Code's settings",
    JSON.stringify({ "editor.tabSize": 2, mcp: { servers: { desk: { type: "http", ...ENTRY } } } }),
  ],
  ["a block comment first", `/* ours */\n${CLEAN}`],
  ["options after the name", `claude mcp add desk --transport http -s user ${ADDRESS} -H "Authorization: ${BEARER}"`],
  ["add-json", `claude mcp add-json desk '${JSON.stringify(ENTRY)}'`],
  ["one member alone", `"desk": ${JSON.stringify(ENTRY)},`],
  [
    "another word for the URL",
    JSON.stringify({ mcpServers: { desk: { serverUrl: ADDRESS, headers: ENTRY.headers } } }),
  ],
  ...snippets("desk", ADDRESS, "abc123456")
    .filter(({ host }) => /^(Claude Code|Claude Desktop|Cursor|Gemini CLI)$/.test(host))
    .map(({ host, text }) => [`our own snippet for ${host}`, text]),
])("a configuration with %s reads as a clean one", (_what, text) => {
  expect(read(text)).toEqual(WANTED);
});

test("a URL may come bare, and a token beside it replaces a placeholder", () => {
  for (const text of [` ${ADDRESS}\n`, `"${ADDRESS}"`, "mcp.example.com/mcp"]) expect(read(text).url).toBe(ADDRESS);
  const { text } = snippets("desk", ADDRESS, "k").find(({ host }) => host === "VS Code");
  expect(() => read(text)).toThrow(/The header Authorization has the placeholder \$\{input:desk-key\}/);
  expect(read(text, undefined, ` ${BEARER}\n`)).toEqual(WANTED);
});

test.each([
  [
    '{"mcpServers": {"files": {"command": "npx", "args": ["-y", "server-files", "/"]}}}',
    /the program npx -y server-files.*stdio.*give its URL/,
  ],
  ['{"command": "docker", "args": ["run", "-e", "API=https://api.example.com"]}', /the program docker/],
  ["claude mcp add pg npx server-pg --base-url https://api.example.com", /the program npx server-pg/],
  ["uvx mcp-server-fetch", /the program uvx mcp-server-fetch/],
  ["claude mcp add db -- npx server-db https://db.example.com", /the program npx server-db/],
  ['{"mcpServers": {"a": {"url": "https://a.example"}, "b": {"command": "x"}}}', /several servers/],
  ['{"mcpServers": {}}', /has no server/],
  ['{"mcpServers": {“a”: 1}}', /not valid JSON.*curly quotes/],
  ['[mcp_servers.a]\nurl = "https://a.example"', /TOML is not read/],
  ['{"url": "ws://a.example"}', /must start with https/],
  ["", /Give the server's URL/],
])("%s is refused with its cause", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("credentials are locked to where they were, and all else stays as it is", () => {
  const headers = { "X-API-Key": "k-123456", Authorization: "Token t-123456", "X-Toolsets": "{{all}}", Accept: "*/*" };
  const url = "https://mcp.example.com/s/a1b2c3d4e5f6a1b2c3d4e5f6a1/mcp?project=7&api_key=a%2Bb";
  const pasted = readPasted(JSON.stringify({ url, headers }));
  const { api, values, warnings } = newApi(pasted, nameFor(pasted), ["EXAMPLE_PATH"], false);
  expect(api.baseUrl).toBe(
    "https://mcp.example.com/s/{{env.EXAMPLE_PATH_2}}/mcp?project=7&api_key={{env.EXAMPLE_API_KEY}}",
  );
  expect(api.headers).toEqual({
    "X-API-Key": "{{env.EXAMPLE_API_KEY_2}}",
    Authorization: "Token {{env.EXAMPLE_AUTHORIZATION}}",
    "X-Toolsets": "\\{{all}}",
  });
  const hosts = ["mcp.example.com"];
  expect([...values.values()]).toEqual([
    { value: "a1b2c3d4e5f6a1b2c3d4e5f6a1" },
    { value: "a+b", lock: { hosts, query: "api_key" } },
    { value: "k-123456", lock: { hosts, header: "x-api-key" } },
    { value: "t-123456", lock: { hosts, header: "authorization" } },
  ]);
  expect(warnings).toHaveLength(1);
});

test("a key is found whatever its alphabet, and an id is left alone", () => {
  const key = "c2VjcmV0LTAxMjM0NTY3ODk/+YWJj==";
  const headers = { "X-Pat": `ab.${key}`, "X-Tenant": "0f8fad5b-d9cb-469f-a165-70867728950e" };
  const { api, values } = newApi(
    readPasted(
      JSON.stringify({
        url: `https://a.example/${encodeURIComponent(key)}/mcp?config=${encodeURIComponent(key)}`,
        headers,
      }),
    ),
    "a",
    [],
    false,
  );
  expect([...values.values()].map(({ value }) => value)).toEqual([key, key, `ab.${key}`]);
  expect(api.headers["X-Tenant"]).toBe(headers["X-Tenant"]);
  expect(read(`claude mcp add a ${ADDRESS} -H "A: 1" "B: 2"`).headers).toEqual([
    ["A", "1"],
    ["B", "2"],
  ]);
});

test("any header is sent as it was pasted, and any text is read or refused in words", () => {
  const value = fc
    .stringMatching(/^[!-~][ -~]{0,30}[!-~]$/)
    .filter((text) => !/[$<]|YOUR|\{env:|\\\{|^(bearer|basic|token) /i.test(text));
  fc.assert(
    fc.property(fc.constantFrom("X-Team", "X-Token", "Authorization"), value, (name, given) => {
      const { api, values } = newApi(
        readPasted(JSON.stringify({ url: ADDRESS, headers: { [name]: given } })),
        "a",
        [],
        false,
      );
      const env = Object.fromEntries([...values].map(([key, each]) => [key, each.value]));
      expect(compiled(api.headers[name]).render({ env, args: {} })).toBe(given);
    }),
    { seed: 20 },
  );
  fc.assert(
    fc.property(
      fc.oneof(
        fc.json(),
        fc.string(),
        fc.nat(CLEAN.length).map((end) => CLEAN.slice(0, end)),
      ),
      (text) => {
        try {
          expect(readPasted(text).url).toBeInstanceOf(URL);
        } catch (error) {
          expect(error.name === "StudioError" || "issues" in error).toBe(true);
        }
      },
    ),
    { seed: 20, numRuns: 300 },
  );
});

test("a renamed input is still sent under the other server's name for it", () => {
  const rename = (item, from, to) => followRename([item], { kind: "input", item, name: from }, to)[0];
  const item = { kind: "tools", body: { name: "a", handler: { type: "mcp", api: "x", tool: "a" } } };
  const twice = rename(rename(item, "id", "number"), "number", "ticket");
  expect(twice.body.handler.inputs).toEqual({ id: "ticket" });
  expect(rename(twice, "ticket", "id")).toEqual(item);
  expect(followRemoval([twice], { kind: "input", item: twice, name: "ticket" })[0].body.handler.inputs ?? {}).toEqual(
    {},
  );
});
