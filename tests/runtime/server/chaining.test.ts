import { expect, test } from "vitest";
import { codeTools } from "../../support/api";
import { textOf } from "../../support/clients";
import { inProcess } from "../../support/in-process";
import { loopbackServer } from "../../support/loopback";

const object = (properties, required) => ({ type: "object", properties, required });
const accepting = ({ inputRequests, requestState }) => ({
  requestState,
  inputResponses: Object.fromEntries(Object.keys(inputRequests).map((key) => [key, { action: "accept", content: {} }])),
});

test("a called tool gives its value, and is held to its schemas", async () => {
  const { call } = await inProcess(
    codeTools({
      outer:
        "const value = await ctx.call(args.name, args.with); return { value: value instanceof Blob ? [value.type, await value.text()] : value };",
      sum: {
        inputSchema: object({ a: { type: "number" }, b: { type: "number", default: 2 } }, ["a"]),
        source: "return args.a + args.b;",
      },
      blob: 'return new Blob(["hi"], { type: "image/png" });',
      exact: 'return ctx.result({ content: [{ type: "text", text: "said" }], isError: args.fail });',
      wrong: { outputSchema: object({ id: { type: "number" } }), source: 'return { id: "a" };' },
      huge: 'return "x".repeat(17 << 20);',
      off: { disabled: true, source: "return 1;" },
    }),
  );
  const outer = async (name, args) => {
    const result = await call("outer", { name, with: args });
    return result.isError ? textOf(result) : result.structuredContent.value;
  };
  expect([await outer("sum", { a: 1 }), await outer("blob"), await outer("exact")]).toEqual([
    3,
    ["image/png", "hi"],
    "said",
  ]);
  expect((await call("outer", { name: "exact", with: { fail: true } })).isError).toBe(true);
  expect(await outer("sum", {})).toBe('Invalid arguments for sum. "a" is required.');
  expect(await outer("wrong")).toMatch(/result of wrong does not match its output schema/);
  expect(await outer("huge")).toMatch(/larger than the limit of 16 MiB/);
  for (const name of ["off", "absent"]) expect(await outer(name)).toMatch(`ctx.call cannot run "${name}"`);
});

test("a loop is refused by any name, and the same tool can be called side by side", async () => {
  const { call } = await inProcess(
    codeTools({
      a: { aliases: ["first"], source: 'return ctx.call("b");' },
      b: 'return ctx.call("first");',
      one: "return 1;",
      many: 'return Promise.all([ctx.call("one"), ctx.call("one")]);',
    }),
  );
  expect(textOf(await call("a"))).toBe("Tools cannot call each other in a loop: a → b → a.");
  expect(textOf(await call("many"))).toBe("[1,1]");
});

test("a called tool's confirmation cannot be given ahead or used twice, and what was written is not written again", async () => {
  const upstream = await loopbackServer();
  const claimed = new Set();
  const { tools, files } = codeTools({
    outer:
      'await Promise.all([ctx.call("post"), ctx.call("remove")]); await ctx.call("count"); return ctx.call("remove");',
    count: 'return ctx.store.update("count", (old = 0) => old + 1);',
    remove: {
      confirm: "Sure?",
      source: 'return [await ctx.store.update("removed", (old = 0) => old + 1), await ctx.store.get("count")];',
    },
  });
  const post = { name: "post", handler: { type: "http", method: "POST", url: upstream.url } };
  const { call } = await inProcess(
    { tools: [...tools, post], files },
    { claim: async (id) => !claimed.has(id) && Boolean(claimed.add(id)) },
  );
  const first = accepting(await call("outer"));
  const second = accepting(await call("outer", {}, first));
  expect(textOf(await call("outer", {}, second))).toBe("[2,1]");
  expect(upstream.requests).toHaveLength(1);
  for (const used of [first, second]) expect(textOf(await call("outer", {}, used))).toMatch(/used already/);
  expect((await call("outer", {}, { inputResponses: first.inputResponses })).resultType).toBe("input_required");
});

test("across a question, a write is neither skipped nor repeated, even if it failed", async () => {
  const ask = 'await ctx.elicit({ message: "Go?", schema: { properties: {} } })';
  const count = 'await ctx.store.update("count", (old = 0) => old + 1)';
  const { call } = await inProcess(
    codeTools({
      outer: `await ctx.once("first", () => ctx.call("count")); await ctx.call("half").catch(() => {}); ${ask}; return ctx.call("count");`,
      count: `return ${count};`,
      half: `${count}; throw new Error("Half done");`,
    }),
  );
  expect(textOf(await call("outer", {}, accepting(await call("outer"))))).toBe("3");
});

test("two called tools that use the same keys do not share answers or work", async () => {
  const source =
    'const { content } = await ctx.elicit({ key: "n", message: "N?", schema: { properties: { n: { type: "number" } } } }); return ctx.once("work", () => content.n);';
  const { call } = await inProcess(
    codeTools({ outer: 'return [await ctx.call("ask"), await ctx.call("ask")];', ask: source }),
  );
  let result = await call("outer");
  for (const n of [1, 2]) {
    const inputResponses = { [Object.keys(result.inputRequests)[0]]: { action: "accept", content: { n } } };
    result = await call("outer", {}, { requestState: result.requestState, inputResponses });
  }
  expect(textOf(result)).toBe("[1,2]");
});

test("a hidden resource or prompt is neither listed nor served, but a prompt can embed it and its author can run it", async () => {
  const handler = { type: "messages", messages: [{ role: "user", resource: "a://1" }] };
  const { request } = await inProcess({
    resources: [
      {
        name: "r",
        uriTemplate: "a://{id}",
        hidden: true,
        completions: { id: ["1"] },
        handler: { type: "text", text: "inside" },
      },
    ],
    prompts: [
      { name: "shown", handler },
      { name: "kept", hidden: true, handler },
    ],
  });
  expect([
    (await request("resources/templates/list", {})).resourceTemplates,
    (await request("prompts/list", {})).prompts,
  ]).toEqual([[], [{ name: "shown" }]]);
  for (const [method, params] of [
    ["resources/read", { uri: "a://1", name: "a://1" }],
    ["prompts/get", { name: "kept" }],
    ["completion/complete", { ref: { type: "ref/resource", uri: "a://{id}" }, argument: { name: "id", value: "" } }],
  ]) {
    expect((await request(method, params)).error.message).toMatch(/not found/);
    expect((await request(method, params, { byAuthor: true })).error).toBeUndefined();
  }
  expect((await request("prompts/get", { name: "shown" })).messages[0].content.resource.text).toBe("inside");
});

test("a fixed input has its own type, and is never sent empty", async () => {
  const inputSchema = object({ id: { type: "integer" }, tag: { type: "string" }, n: { type: "number" } }, [
    "id",
    "tag",
  ]);
  const definition = codeTools({
    a: { inputSchema, fixed: { id: "{{env.ID}}", tag: "007", n: 1.5 }, source: "return args;" },
  });
  const run = async (env) => textOf(await (await inProcess(definition, {}, env)).call("a", { tag: 5 }));
  expect(JSON.parse(await run({ ID: "7" }))).toEqual({ id: 7, tag: "007", n: 1.5 });
  for (const env of [{}, { ID: "" }])
    expect(await run(env)).toBe("The input id is fixed to {{env.ID}}, which has no value.");
  for (const ID of ["seven", "true"]) expect(await run({ ID })).toMatch(/not of the type integer/);
  definition.tools[0].fixed.tag = "team:{{env.TEAM}}";
  expect(await run({ ID: "7" })).toMatch(/fixed to \{\{env.TEAM\}\}, which has no value/);
});
