// Part of `npm test` in an exported project. It calls no handler, so it needs no real settings.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { BundleModule } from "../bundle/interface";
import { servedDefinition } from "../bundle/served-definition";
import { resolveEnv } from "../definition/env";
import { ITEM_LISTS, onlyListed } from "../definition/types";
import { staysListed } from "../search/search-tools";
import { readFolder } from "./disk";
import { readProject } from "./layout";

const definition = servedDefinition(readProject(readFolder(".")).definition);
const { missing } = resolveEnv(definition, (name) => process.env[name]);
for (const name of missing) process.env[name] = "not-set";

const names = (items: { name: string; unlisted?: unknown }[] = []): string[] =>
  items.flatMap(({ name, unlisted }) => (unlisted ? [] : [name])).sort();

test("every handler loads, and is a function", async () => {
  const { handlers }: BundleModule = await import(pathToFileURL("dist/handlers.js").href);
  for (const [file, load] of handlers)
    assert.equal(typeof (await load()).default, "function", `The default export of ${file}`);
});

for (const [era, mode] of [
  ["2026-07-28", { pin: "2026-07-28" }],
  ["2025", "legacy"],
] as const) {
  test(`a ${era} client sees every item`, async (context) => {
    const client = new Client({ name: "test", version: "1.0.0" }, { versionNegotiation: { mode } });
    const env = process.env as Record<string, string>;
    await client.connect(new StdioClientTransport({ command: process.execPath, args: ["dist/cli.js"], env }));
    context.after(() => client.close());
    const listed = {
      tools: (await client.listTools()).tools,
      resources: [
        ...(await client.listResources()).resources,
        ...(await client.listResourceTemplates()).resourceTemplates,
      ],
      prompts: (await client.listPrompts()).prompts,
    };
    const expected = onlyListed({
      ...definition,
      tools: definition.tools?.filter((tool) => staysListed(tool, definition)),
    });
    for (const list of ITEM_LISTS) assert.deepEqual(names(listed[list]), names(expected[list]));
  });
}
