import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, inject, test } from "vitest";
import { httpToCode } from "@/lib/drafts/convert/http-to-code";
import { fill, prune } from "@/runtime/handlers/http/values";
import { createServer } from "../../support/api";

const env = [{ name: "KEY" }];
const inputSchema = {
  type: "object",
  properties: { s: { type: "string" }, n: { type: "integer" }, any: {}, "a-b": {} },
  required: ["n"],
};

test("the code reads as a person would write it", async () => {
  const handler = {
    type: "http",
    api: "desk",
    method: "GET",
    url: "/tickets/{{args.n}}",
    query: { q: "is:{{args.s}}", key: "{{env.KEY}}" },
    select: "items[].id",
  };
  const server = await createServer(inject("studio"), {
    env,
    apis: { desk: { baseUrl: "https://example.com" } },
    tools: [{ name: "find", inputSchema, handler }],
  });
  expect((await server.must("GET", "/tools/find/code")).source).toBe(`import type { Tool } from "mortise";

const handler: Tool<"find"> = async (args, ctx) => {
  const { request, segment } = ctx.http;
  return request({
    api: "desk",
    method: "GET",
    url: \`/tickets/\${segment(args.n, "n")}\`,
    query: { q: \`is:\${args.s ?? ""}\`, key: ctx.env.KEY },
    select: "items[].id",
  });
};

export default handler;
`);
  await server.must("PUT", "/tools/find", { name: "find", handler: { ...handler, url: "/{{#args.n}}" } });
  expect((await server.call("GET", "/tools/find/code")).body.error.message).toMatch(
    /Fix the request first.*template is broken/,
  );
});

test("any template gives the same body as code", async () => {
  const name = fc.constantFrom("args.s", "args.n", "args.any", "args.any.k", "args.a-b", "env.KEY", ".", "k");
  const text = fc.constantFrom("`", "$", "${ ", "\\ ", '"', "\n", "\u2028", "*/", " é", "\\{{");
  const { template } = fc.letrec((tie) => ({
    template: fc
      .array(
        fc.oneof(
          { depthSize: "small", maxDepth: 2 },
          text,
          name.map((each) => ` {{${each}}}`),
          tie("section"),
        ),
        { maxLength: 3 },
      )
      .map((pieces) => pieces.join("")),
    section: fc
      .tuple(fc.constantFrom("#", "^"), name, tie("template"))
      .map(([mark, each, inner]) => ` {{${mark}${each}}}${inner} {{/${each}}}`),
  }));
  const leaf = fc.constantFrom(undefined, null, 0, false, "", "x`y");
  const any = fc.oneof(
    leaf,
    fc.record({ k: fc.constantFrom(0, "v") }),
    fc.array(fc.constantFrom(1, "", { k: [2] }), { maxLength: 2 }),
  );
  const given = fc.record({ s: fc.constantFrom(undefined, "", "text"), n: fc.constantFrom(0, 5), any, "a-b": leaf });
  const bodies = fc.dictionary(
    fc.constantFrom("a", "b c", "__proto__"),
    fc.oneof(
      template,
      name.map((each) => `{{${each}}}`),
    ),
  );
  await fc.assert(
    fc.asyncProperty(bodies, given, async (body, args) => {
      const source = httpToCode(
        { name: "t", inputSchema, handler: { type: "http", method: "POST", url: "https://example.com", body } },
        { env },
      );
      const { default: run } = await import(
        `data:text/javascript;base64,${Buffer.from(transformSync(source, { loader: "ts" }).code).toString("base64")}`
      );
      const scope = { args, env: { KEY: "k" } };
      const request = await run(args, { env: scope.env, http: { request: (sent) => sent } });
      expect(JSON.stringify(prune(request.body))).toBe(JSON.stringify(fill(body, scope)));
    }),
    { seed: 11, numRuns: 300 },
  );
});
