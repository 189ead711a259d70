import { describe, expect, inject, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { connect, toolReply } from "../support/clients";
import { addItems, said, wrap } from "../support/mcp-upstreams";

const studio = inject("studio");

describe("another server of this studio", () => {
  const inner = () => createServer(studio, codeTools({ hello: "return ctx.caller.name;", other: "return 1;" }));

  test("is called through the gateway's checks, with no allowed host", async () => {
    const target = await inner();
    await target.publish();
    const { id, key } = await target.must("POST", "/keys", { label: "wrapper", tools: ["hello"] });
    const server = await wrap(studio, target.url, { token: key, approve: false });
    const { allowedHosts, tools } = await server.must("GET", "");
    expect([allowedHosts, tools.length, (await server.must("POST", "/reviews")).warnings]).toEqual([undefined, 1, []]);
    expect(await said(server.draft, "hello")).toBe("wrapper");
    expect(await target.lastCall()).toMatchObject({ name: "hello", caller: { id } });
    await target.must("PATCH", "/settings", { paused: true });
    expect(await said(server.draft, "hello")).toMatch(/answered 503\. The server ".*" is paused/);
    await target.must("PATCH", "/settings", { paused: false });
    await target.must("DELETE", `/keys/${id}`);
    expect(await said(server.draft, "hello")).toMatch(/answered 401\..*revoked/);
  });

  test("has items whose groups hold from their publish until a rollback", async () => {
    const target = await inner();
    const server = await wrap(studio, target.url, { token: (await target.publish()).token });
    const live = await server.publish();
    const listed = async () => {
      const client = await connect("modern", live);
      return (await client.listTools().finally(() => client.close())).tools.map(({ name }) => name).sort();
    };
    const draft = await server.must("GET", "");
    const limited = (tool) => (tool.name === "hello" ? { ...tool, groups: ["finance"] } : tool);
    await server.save({ ...draft, tools: draft.tools.map(limited) });
    expect(await said(live, "hello")).toBe("test");

    await server.must("POST", "/versions", { force: true });
    expect(await listed()).toEqual(["other"]);
    expect((await toolReply(live, "hello")).error.message).toBe("Tool hello not found");
    const { key } = await server.must("POST", "/keys", { label: "named", tools: ["hello"] });
    expect(await said({ url: live.url, token: key }, "hello")).toBe("test");

    await server.must("PUT", "/live", { number: 1 });
    expect([await listed(), await said(live, "hello")]).toEqual([["hello", "other"], "test"]);
  });

  test("opens nothing but live endpoints, and only to a server that wraps one", async () => {
    const target = await inner();
    await target.publish();
    await target.must("PATCH", "/settings", { access: "public" });
    const server = await wrap(studio, target.url);
    const peek = codeTools({ peek: 'return (await fetch(args.url, { method: "POST" })).status;' });
    await addItems(server, [{ list: "tools", item: peek.tools[0] }], (draft) => ({ ...draft, files: peek.files }));
    expect(await said(server.draft, "other")).toBe("1");
    for (const url of [
      `${target.url}/draft`,
      `${target.url}/v1`,
      `${studio.url}/api/v1/servers`,
      `${target.url}/../../healthz`,
      `${studio.url}/healthz?${target.url}`,
    ])
      expect(await said(server.draft, "peek", { url })).toMatch(/^The sandbox blocked a connection/);
    expect(await said((await createServer(studio, peek)).draft, "peek", { url: target.url })).toMatch(
      /^The sandbox blocked/,
    );
    expect((await server.call("POST", "/mcp-apis", { source: `${target.url}/draft` })).body.error.message).toMatch(
      /only a server's live URL/,
    );
  });

  test("a loop is refused the first time that it comes round", async () => {
    const [a, b] = [await createServer(studio), await createServer(studio)];
    for (const [server, { url }] of [
      [a, b],
      [b, a],
    ]) {
      await server.save({
        apis: { next: { baseUrl: url } },
        tools: [{ name: "go", handler: { type: "mcp", api: "next", tool: "go" } }],
      });
      await server.must("PATCH", "/settings", { access: "public" });
      await server.publish();
    }
    expect(await said(a, "go")).toBe("Servers cannot call each other in a loop, and go of next leads back here.");
    expect([(await a.must("GET", "/calls")).calls.length, (await b.must("GET", "/calls")).calls.length]).toEqual([
      2, 1,
    ]);
  });
});
