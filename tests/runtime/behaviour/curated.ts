// Paging, fixed inputs, hidden items and tools that call tools. Their finer points are tested in-process, in ../server.

import { expect, test } from "vitest";
import { codeTools } from "../../support/api";
import { answeringClient, textOf } from "../../support/clients";
import { allPages } from "../../support/pages";

const text = { type: "string" };
const code = codeTools({
  chained:
    'const { result } = await ctx.call("inner", { state: args.state }); return { result, same: await ctx.call("caller_id") === ctx.caller.id };',
  caller_id: { hidden: true, source: "return ctx.caller.id;" },
  guarded: {
    hidden: true,
    confirm: "Count {{args.key}}?",
    source: "return ctx.store.update(args.key, (old = 0) => old + 1);",
  },
  twice_guarded: 'return [await ctx.call("guarded", { key: args.key }), await ctx.call("guarded", { key: args.key })];',
  status: `const file = new File([new Uint8Array([0, 255])], "a.bin");
    const sent = await ctx.http.request({ api: "main", method: "POST", url: "answer/bytes", bodyType: "multipart", body: { file } });
    const { status, ok, headers, body } = await ctx.http.response({ api: "main", url: "answer/missing" });
    return { status, ok, type: headers["content-type"], message: body.message, part: atob(sent.base64).split("\\r\\n").slice(1, 5) };`,
});
const paged = {
  inputSchema: {
    type: "object",
    properties: { owner: text, state: text, page: { type: "integer" } },
    required: ["owner"],
  },
  outputSchema: { type: "array" },
  fixed: { owner: "{{env.REGION}}" },
  handler: {
    type: "http",
    api: "main",
    method: "GET",
    url: "answer/pages",
    query: { owner: "{{args.owner}}", state: "{{args.state}}", page: "{{args.page}}" },
    paging: { type: "link", query: "page" },
  },
};

export const curated = {
  files: code.files,
  tools: [...code.tools, { name: "paged", ...paged }, { name: "inner", hidden: true, ...paged }],
};

export function curatedCases(era, transport, client) {
  const call = (name, args) => client().callTool({ name, arguments: args });

  test("a paged tool lists a cursor in place of its page, and a fixed input is not the caller's to give", async () => {
    const { inputSchema, outputSchema } = (await client().listTools()).tools.find(({ name }) => name === "paged");
    expect([Object.keys(inputSchema.properties), inputSchema.required, outputSchema.properties.result]).toEqual([
      ["state", "cursor"],
      undefined,
      { type: "array" },
    ]);
    expect(await allPages((args) => call("paged", args), { state: "open", owner: "other" })).toEqual(
      [1, 2, 3].map((id) => [{ id, state: "open", owner: "eu" }]),
    );
  });

  test("a hidden tool runs for ctx.call alone, as the same caller", async () => {
    await expect(call("inner", {})).rejects.toThrow(/Tool inner not found/);
    expect((await call("chained", { state: "a" })).structuredContent).toEqual({
      result: [{ id: 1, state: "a", owner: "eu" }],
      same: true,
    });
    expect(textOf(await call("chained", { state: 5 }))).toMatch(/^Invalid arguments for inner. state: /);
  });

  test("a called tool asks for its confirmation each time, and runs once for each", async () => {
    const [asked, key] = [[], crypto.randomUUID()];
    const person = answeringClient(era, {
      "elicitation/create": ({ message }) => asked.push(message) && { action: "accept", content: {} },
    });
    await person.connect(await transport(era));
    const result = await person.callTool({ name: "twice_guarded", arguments: { key } });
    await person.close();
    expect([textOf(result), asked]).toEqual(["[1,2]", Array(2).fill(`Count ${key}?`)]);
    expect(textOf(await call("twice_guarded", { key }))).toMatch(/needs a person's confirmation/);
  });

  test("code sends a File, and reads a status and headers", async () => {
    expect((await call("status")).structuredContent).toEqual({
      ...{ status: 404, ok: false, type: "application/json", message: "No such ticket" },
      part: [
        'Content-Disposition: form-data; name="file"; filename="a.bin"',
        "Content-Type: application/octet-stream",
        "",
        "\0\xff",
      ],
    });
  });
}
