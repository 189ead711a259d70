// Servers that wrap other MCP servers, hosted and exported, for clients of both eras.

import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { definition as conformance } from "../../conformance/definition";
import { createServer } from "../../support/api";
import { answeringClient, callWith, ERAS, httpTransport, textOf } from "../../support/clients";
import { exported, listening, unpacked } from "../../support/exported";
import { addItems, serveEverything, serveV1, ticketServer } from "../../support/mcp-upstreams";
import { removeDir } from "../../support/studio";

const studio = inject("studio");
const ANSWERS = {
  "elicitation/create": ({ message, requestedSchema: { properties } }) => {
    const valueFor = ({ type, enum: choices, oneOf, default: usual }) =>
      usual ?? choices?.[0] ?? oneOf?.[0].const ?? { string: `For ${message}`, boolean: true }[type];
    const fields = Object.entries(properties).filter(([, field]) => !field.format && valueFor(field) !== undefined);
    return { action: "accept", content: Object.fromEntries(fields.map(([name, field]) => [name, valueFor(field)])) };
  },
  "sampling/createMessage": () => ({ role: "assistant", model: "m", content: { type: "text", text: "Paris" } }),
  "roots/list": () => ({ roots: [{ uri: "file:///work", name: "Work" }] }),
};

const [state, places] = [{}, {}];
let [everything, tickets, direct, imports, installed] = [];

beforeAll(async () => {
  [everything, tickets] = [await serveEverything(), await serveV1(() => ticketServer(state))];
  direct = await (await createServer(studio, conformance)).publish();
  const server = await createServer(studio);
  imports = {};
  for (const [name, entry] of Object.entries({
    everything: { url: everything.url },
    tickets: { url: tickets.url, headers: { "X-Api-Key": "key-0123456789" } },
    inner: { url: direct.url, headers: { Authorization: `Bearer ${direct.token}` } },
  })) {
    imports[name] = await server.must("POST", "/mcp-apis", {
      source: JSON.stringify({ mcpServers: { [name]: entry } }),
      approve: true,
    });
    await addItems(server, imports[name].items);
  }
  places.hosted = await server.publish();
  installed = unpacked(await exported(server, "format=npm"));
  const env = { TICKETS_API_KEY: "key-0123456789", INNER_TOKEN: direct.token, HOME: installed.dir };
  places.exported = await listening([installed.command, "--http", "--port", "0"], env);
});
afterAll(async () => {
  await places.exported?.stop();
  for (const upstream of [everything, tickets]) upstream.stop();
  removeDir(installed.dir);
});

async function clientOf(era, endpoint, answers = ANSWERS) {
  const client = answeringClient(era, answers);
  await client.connect(httpTransport(era, endpoint));
  onTestFinished(() => client.close());
  return client;
}

const withoutMeta = ({ _meta, ttlMs: _ttl, cacheScope: _scope, ...result }) => result;

test("an import says what it left out", () => {
  expect(imports.everything.warnings).toEqual([
    "The tool simulate-research-query was left out. It runs only as a task.",
  ]);
  expect([imports.tickets.warnings, imports.inner.warnings, imports.tickets.instructions]).toEqual([
    [],
    [],
    "Tickets have numbers.",
  ]);
});

describe.each(["hosted", "exported"].flatMap((place) => ERAS.map((era) => [place, era])))(
  "%s, for a %s client",
  (place, era) => {
    test("server-everything gives each kind of content as it does directly", async () => {
      // It would ask for roots by itself, at a moment that no test can foresee.
      const { "roots/list": _, ...answers } = ANSWERS;
      const [wrapped, itself] = [
        await clientOf(era, places[place], answers),
        await clientOf("legacy", everything, answers),
      ];
      for (const [name, args] of [
        ["echo", { message: "Grüße {{env.INNER_TOKEN}}" }],
        ["get-sum", { a: 2, b: 3.5 }],
        ["get-tiny-image", {}],
        ["get-annotated-message", { messageType: "error", includeImage: true }],
        ["get-resource-links", { count: 2 }],
        ["get-structured-content", { location: "Chicago" }],
        ["trigger-sampling-request", { prompt: "A capital?" }],
        ["trigger-elicitation-request", {}],
      ]) {
        const expected = await itself.callTool({ name, arguments: args });
        expect([name, expected.isError]).toEqual([name, undefined]);
        expect(withoutMeta(await wrapped.callTool({ name, arguments: args }))).toEqual(expected);
      }
      const prompt = { name: "args-prompt", arguments: { city: "Oslo" } };
      expect(withoutMeta(await wrapped.getPrompt(prompt))).toEqual(await itself.getPrompt(prompt));
      const [{ uri }] = (await itself.listResources()).resources;
      expect(withoutMeta(await wrapped.readResource({ uri }))).toEqual(await itself.readResource({ uri }));
      const [blob] = (await wrapped.readResource({ uri: "demo://resource/dynamic/blob/7" })).contents;
      expect(atob(blob.blob)).toMatch(/^Resource 7/);

      const heard = [];
      const long = { name: "trigger-long-running-operation", arguments: { duration: 0.3, steps: 3 } };
      await callWith(era, wrapped, long, { onprogress: ({ progress, total }) => heard.push([progress, total]) });
      expect(heard.slice(0, 2)).toEqual([
        [1, 3],
        [2, 3],
      ]);
    });

    test("each of several questions at once reaches its own call, which runs once", async () => {
      const [client, before] = [await clientOf(era, places[place]), state.closes ?? 0];
      const results = await Promise.all([1, 2, 3].map((id) => client.callTool({ name: "close", arguments: { id } })));
      expect(results.map(textOf)).toEqual([1, 2, 3].map((id) => `Closed ${id}: For Why close ${id}?`));
      expect(state.closes - before).toBe(3);
      expect(tickets.seen.at(-1).headers["x-api-key"]).toBe("key-0123456789");
    });

    test("a cancellation is passed on", async () => {
      const [client, controller] = [await clientOf(era, places[place]), new AbortController()];
      const calling = callWith(era, client, { name: "wait", arguments: {} }, { signal: controller.signal });
      await expect.poll(() => state.waiting).toBe(1);
      controller.abort();
      await expect(calling).rejects.toThrow();
      await expect.poll(() => state.waiting).toBe(0);
    });

    test("a session is kept, and made again once it is lost", async () => {
      const client = await clientOf(era, places[place]);
      const session = async () => textOf(await client.callTool({ name: "whoami", arguments: {} }));
      const first = await session();
      expect(await session()).toBe(first);
      tickets.sessions.clear();
      expect([await session()]).toEqual([...tickets.sessions.keys()]);
    });

    test("the conformance definition's items give the same results wrapped as directly", async () => {
      const [wrapped, itself] = [await clientOf(era, places[place]), await clientOf(era, direct)];
      const outcome = (asking) => asking.then(withoutMeta, () => "refused");
      const valueFor = ({ type }) => ({ string: "a", number: 0, integer: 0, boolean: true })[type];
      const { tools } = await itself.listTools();
      await wrapped.listTools();
      for (const { name, inputSchema } of tools) {
        const fields = Object.entries(inputSchema.properties ?? {}).filter(
          ([, field]) => valueFor(field) !== undefined,
        );
        const call = { name, arguments: Object.fromEntries(fields.map(([key, field]) => [key, valueFor(field)])) };
        const [got, expected] = await Promise.all([wrapped, itself].map((client) => outcome(client.callTool(call))));
        // A tool that must be a task refuses both, and the wrapper passes that on as a result.
        if (conformance.tools.find((tool) => tool.name === name).task?.required)
          expect([name, got.isError]).toEqual([name, true]);
        else expect([name, got]).toEqual([name, expected]);
      }
      expect(tools.length).toBeGreaterThan(30);
      for (const uri of ["test://static-text", "test://static-binary", "test://template/a%20b/data"])
        expect(withoutMeta(await wrapped.readResource({ uri }))).toEqual(
          withoutMeta(await itself.readResource({ uri })),
        );
      for (const { name, arguments: all = [] } of (await itself.listPrompts()).prompts) {
        const asked = { name, arguments: Object.fromEntries(all.map((each) => [each.name, "test://static-text"])) };
        expect(withoutMeta(await wrapped.getPrompt(asked))).toEqual(withoutMeta(await itself.getPrompt(asked)));
      }
    });
  },
);
