import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { callWith, ERAS, newClient, textOf } from "../../support/clients";
import { curatedCases } from "./curated";
import { definition } from "./definition";
import { httpCases } from "./http";
import { notificationCases } from "./notifications";
import { questionCases } from "./questions";
import { storeCases } from "./store";

/** What a server does, however it is served. `transport(era)` makes a transport to one that runs ./definition. */
export function behaviourSuite({ transport, callerType }) {
  describe.each(ERAS)("%s client", (era) => {
    let client;
    const call = (name, args) => client.callTool({ name, arguments: args });
    const read = async (uri) => (await client.readResource({ uri })).contents;

    beforeAll(async () => {
      client = newClient(era, { capabilities: { experimental: { marker: {} } } });
      await client.connect(await transport(era));
    });
    afterAll(() => client.close());

    test("says who it is, and lists items without their handlers", async () => {
      expect(client.getServerVersion()).toMatchObject({ version: "1.0.0", title: "Helpdesk" });
      expect(client.getInstructions()).toBe(definition.instructions);
      const { tools } = await client.listTools();
      const { handler: _, ...deadline } = definition.tools[0];
      expect(tools.map(({ name }) => name)).toEqual(
        definition.tools.flatMap(({ name, hidden }) => (hidden ? [] : name)),
      );
      expect(tools[0]).toEqual(deadline);
      expect((await client.listResources()).resources.map(({ name }) => name)).toEqual([
        "policy",
        "logo",
        "absent",
        "failing",
      ]);
      expect((await client.listResourceTemplates()).resourceTemplates[0]).toEqual({
        name: "reply_hours",
        uriTemplate: "helpdesk://hours/{priority}",
        mimeType: "application/json",
      });
      expect((await client.listPrompts()).prompts[0].arguments).toEqual(definition.prompts[0].arguments);
    });

    test("runs the helpdesk example", async () => {
      expect((await call("reply_deadline", { openedAt: "2026-01-01T00:00:00Z" })).structuredContent).toEqual({
        due: "2026-01-02T00:00:00.000Z",
        team: "Support",
      });
      expect(await read("helpdesk://policy")).toEqual([
        {
          uri: "helpdesk://policy",
          mimeType: "text/markdown",
          text: "# Escalation\n\nUrgent tickets go to the Support lead.",
        },
      ]);
      expect((await read("helpdesk://hours/urgent"))[0].text).toBe('{"priority":"urgent","hours":2}');
      const prompt = async (args) =>
        (await client.getPrompt({ name: "draft_reply", arguments: args })).messages[0].content.text;
      expect(await prompt({ ticket: "<b>Help</b>", tone: "calm" })).toBe(
        "Answer this ticket in a calm tone:\n\n<b>Help</b>",
      );
      expect(await prompt({ ticket: "Help" })).toBe("Answer this ticket:\n\nHelp");
    });

    const text = (value) => [{ type: "text", text: value }];
    const data = { content: "just data", when: "1970-01-01T00:00:00.000Z" };
    test.each([
      ["text", text("plain text")],
      ["object", text(JSON.stringify(data)), data],
      ["list", text("[1,2]")],
      ["zero", text("0")],
      ["nothing", []],
      ["image", [{ type: "image", data: "AQID", mimeType: "image/png" }]],
      ["audio", [{ type: "audio", data: "AQID", mimeType: "audio/wav" }]],
      [
        "bytes",
        [
          {
            type: "resource",
            resource: { uri: "tool://bytes/result", mimeType: "application/octet-stream", blob: "AQID" },
          },
        ],
      ],
      ["numbers", text("[1,2]"), era === "modern" ? [1, 2] : { result: [1, 2] }],
      ["constructor", text("constructed")],
      ["__proto__", text("proto")],
      ["noisy", text("quiet")],
      ["builtin", text("86f7e437faa5a7fce15d1ddcb9eaeaea377667b8/")],
    ])("returns the result of %s", async (name, content, structuredContent) => {
      const result = await call(name);
      expect({ content: result.content, structuredContent: result.structuredContent, isError: result.isError }).toEqual(
        { content, structuredContent },
      );
    });

    test("ctx.result is sent exactly", async () => {
      expect(await call("exact")).toMatchObject({
        content: [{ type: "resource_link", uri: "helpdesk://policy", name: "policy" }],
        isError: true,
      });
    });

    test.each([
      ["throws", {}, /^Refused \[secret\]$/],
      ["mismatch", {}, /does not match its output schema\. id: Expected "number", not "string"\.$/],
      ["malformed", {}, /not a valid CallToolResult\. content\.0/],
      ["response", {}, /it is a Response, so return await response.json/],
      ["dated", {}, /can keep only JSON, and its work returned a Date/],
      ["waiting_update", {}, /cannot be async/],
      ["circular", {}, /cannot be sent as JSON/],
      ["huge", {}, /larger than the limit of 16 MiB/],
      ["echo", {}, /^Invalid arguments for echo\. "id" is required\.$/],
      ["echo", { id: "1" }, /^Invalid arguments for echo\. id: Expected "integer", not "string"\.$/],
      ["echo", { id: 1, idd: 2 }, /"idd" is not an accepted property/],
      ["reply_deadline", { openedAt: "yesterday" }, /openedAt: .*date-time/],
      ["first_id", { value: 1 }, /Expected "string"/],
      ["second_id", { value: "a" }, /Expected "number"/],
    ])("%s with %j is an error that the model can read", async (name, args, message) => {
      const result = await call(name, args);
      expect(result.isError).toBe(true);
      expect(result.structuredContent).toBeUndefined();
      expect(textOf(result)).toMatch(message);
    });

    test("fills in defaults, nested ones too", async () => {
      expect((await call("echo", { id: 0 })).structuredContent).toEqual({ id: 0, page: { size: 20 } });
    });

    test("an argument that looks like a placeholder stays text", async () => {
      expect(textOf(await call("greet", { who: "{{env.API_TOKEN}}" }))).toBe("Hello {{env.API_TOKEN}}");
    });

    test("gives handlers env, the caller and the client", async () => {
      expect((await call("context")).structuredContent).toEqual({
        env: ["TEAM", "API_TOKEN", "REGION", "BASE_URL"],
        region: "eu",
        caller: callerType,
        client: {
          protocolVersion: era === "modern" ? "2026-07-28" : "2025-11-25",
          capabilities: { experimental: { marker: {} } },
        },
      });
    });

    test("reads resources", async () => {
      expect((await read("notes:///My%20File%2520.txt"))[0].text).toBe("My File%20.txt");
      expect((await read("shop://items?limit=5"))[0].text).toBe('{"limit":"5"}');
      expect((await read("shop://items?limit=5&page=2"))[0].text).toBe('{"page":"2","limit":"5"}');
      expect(await read("files://logo")).toEqual([{ uri: "files://logo", mimeType: "image/png", blob: "AQID" }]);
    });

    test("gets prompts", async () => {
      const messages = async (name) => (await client.getPrompt({ name })).messages;
      expect(await messages("one")).toEqual([{ role: "user", content: text("plain text")[0] }]);
      expect((await messages("both")).map(({ content }) => content.resource.text)).toEqual(["a", "b"]);
      expect(await messages("dialogue")).toEqual([
        { role: "user", content: text("Hi")[0] },
        { role: "assistant", content: text("Hello")[0] },
      ]);
      expect((await messages("with_policy"))[0].content).toEqual({
        type: "resource",
        resource: (await read("helpdesk://policy"))[0],
      });
    });

    test.each([
      ["an unknown tool", () => call("toString"), -32602, /Tool toString not found/],
      ["an unknown resource", () => read("files://other"), -32602, /Resource not found/],
      ["a resource that returns nothing", () => read("files://absent"), -32602, /Resource not found/],
      ["a resource that throws", () => read("files://failing"), -32603, /Refused \[secret\]$/],
      [
        "a prompt without its argument",
        () => client.getPrompt({ name: "draft_reply" }),
        -32602,
        /"ticket" is required/,
      ],
    ])("%s is a JSON-RPC error", async (_what, request, code, message) => {
      await expect(request()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    });

    test("passes on titles, icons and annotations, and cache hints where the revision has them", async () => {
      const list = await client.listResources();
      expect(list.resources[1]).toEqual({
        name: "logo",
        uri: "files://logo",
        mimeType: "image/png",
        title: "Logo",
        icons: [{ src: "data:image/png;base64,AQID" }],
        annotations: { priority: 1 },
      });
      const { ttlMs, cacheScope } = await client.readResource({ uri: "files://logo" });
      expect([list.ttlMs, ttlMs, cacheScope]).toEqual(
        era === "modern" ? [5_000, 9_000, "public"] : [undefined, undefined, undefined],
      );
    });

    test("completes from a list and from code", async () => {
      const complete = async (ref, name, value) =>
        (await client.complete({ ref, argument: { name, value }, context: { arguments: { folder: "f/" } } }))
          .completion;
      expect(await complete({ type: "ref/prompt", name: "one" }, "tone", "c")).toEqual({
        values: ["Calm", "curt"],
        total: 2,
        hasMore: false,
      });
      expect((await complete({ type: "ref/prompt", name: "one" }, "constructor", "")).values).toEqual([]);
      const { values, total, hasMore } = await complete({ type: "ref/resource", uri: "notes:///{name}" }, "name", "a");
      expect([values[0], values.length, total, hasMore]).toEqual(["f/a0", 100, 150, true]);
    });

    describe("questions", () => questionCases(era, transport));
    describe("http handlers", () => httpCases(call, "http_"));
    describe("http handlers, converted to code", () => httpCases(call, "converted_"));
    describe("the store", () => storeCases(era, call));
    describe("notifications", () => notificationCases(era, transport));

    curatedCases(era, transport, () => client);

    test("reports progress", async () => {
      const updates = [];
      await callWith(era, client, { name: "progress" }, { onprogress: (update) => updates.push(update) });
      expect(updates).toEqual([{ progress: 1, total: 2, message: "half" }]);
    });

    test("a cancelled call aborts ctx.signal", async () => {
      const controller = new AbortController();
      const options = { signal: controller.signal, onprogress: () => controller.abort() };
      await expect(callWith(era, client, { name: "wait", arguments: { mark: era } }, options)).rejects.toThrow();
      await expect.poll(async () => (await call("aborted")).structuredContent.mark).toBe(era);
    });
  });
}
