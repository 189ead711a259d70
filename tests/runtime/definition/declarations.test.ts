import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { STARTERS } from "@/components/starters/starters";
import { declarations } from "@/runtime/definition/declarations";
import { ROOT, removeDir, tempDir } from "../../support/studio";

/** What the real compiler says of a definition's files. */
function typeErrors(definition) {
  const dir = tempDir();
  onTestFinished(() => removeDir(dir));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "esnext",
    moduleResolution: "bundler",
    types: [],
    paths: { mortise: ["./mortise.ts"] },
  };
  const files = {
    ...definition.files,
    "mortise.ts": declarations(definition, join(ROOT, "runtime/definition/authoring")),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const { stdout, stderr } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), { cwd: dir, encoding: "utf8" });
  return stdout + stderr;
}

test.each(STARTERS)("the $label starter has no type errors", ({ definition }) =>
  expect(typeErrors(definition)).toBe(""),
);

test("args, env and the result are typed from the definition, whatever its text holds", () => {
  const properties = {
    id: { type: "integer", description: "*/ export const injected: never = 1; /*" },
    state: { enum: ["open", '"; x'], default: "open" },
    note: { type: ["string", "null"] },
    "odd name": { type: "array", items: { $ref: "#/$defs/node" } },
  };
  const node = {
    type: "object",
    properties: { name: { type: "string" }, next: { $ref: "#/$defs/node" } },
    required: ["name"],
  };
  const handler = { type: "code", file: "check.ts" };
  const tool = {
    name: "a",
    inputSchema: { type: "object", properties, required: ["id", "odd name"], $defs: { node } },
    outputSchema: { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] },
  };
  const source = `import type { Prompt, Resource, Tool } from "mortise";
    export const good: Tool<"a"> = (args, ctx) => {
      const checked: [number, string, string | null | undefined, string, string] = [args.id, args.state, args.note, args["odd name"][0].name, ctx.env.TOKEN];
      // @ts-expect-error
      args.idd;
      // @ts-expect-error
      args.note.length;
      // @ts-expect-error
      ctx.env.MAYBE.length;
      // @ts-expect-error
      ctx.env.OTHER;
      return { ok: checked.length > 0 };
    };
    // @ts-expect-error
    export const wrong: Tool<"a"> = () => ({ ok: "yes" });
    // @ts-expect-error
    export const none: Tool<"b"> = (args) => args.anything;
    export const resource: Resource<'r"'> = (args) => [args.id.length, args.tags?.join()];
    export const asking: Tool<"b"> = async (_args, ctx) => {
      const answer = await ctx.elicit({ message: "", schema: { properties: { n: { type: "integer" }, s: { type: "string", enum: ["a"] } }, required: ["n"] } });
      // @ts-expect-error
      answer.content.n;
      if (answer.action !== "accept") return (await ctx.elicit({ message: "", url: "" })).action;
      const fields: [number, "a" | undefined] = [answer.content.n, answer.content.s];
      const count: number = await ctx.once("a", () => ctx.store.update<number>("a", (old = 0) => old + 1));
      return [fields, count, (await ctx.sample("")).text.length, (await ctx.roots()).roots[0].uri];
    };
    export const completer: import("mortise").Completer = (args) => [args.value, args.arguments.other];
    export const prompt: Prompt<"p"> = (args) => args.topic;`;
  expect(
    typeErrors({
      env: [{ name: "TOKEN" }, { name: "MAYBE", optional: true }],
      tools: [
        { ...tool, handler },
        { name: "b", handler },
      ],
      resources: [{ name: 'r"', uriTemplate: "a://{id}{?tags*}", handler }],
      prompts: [{ name: "p", arguments: [{ name: "topic", required: true }], handler }],
      files: { "check.ts": source },
    }),
  ).toBe("");
});

test("ctx.call and ctx.sql are typed from the forms", () => {
  const inputSchema = {
    type: "object",
    properties: { id: { type: "integer" }, owner: { type: "string" }, size: { type: "integer", default: 5 } },
    required: ["id", "owner"],
  };
  const sql = { type: "sql", connection: "DB", query: "select 1" };
  const source = `import type { Tool } from "mortise";
export const handler: Tool<"outer"> = async (_args, ctx) => {
  const page = await ctx.call("rows", { id: 1, cursor: "a" });
  const count: number = page.result.rowCount + (await ctx.call("count")) + (await ctx.sql<{ n: number }>("DB", "")).rows[0].n;
  const more: string | undefined = (await ctx.http.request({ url: "", paging: { type: "link" } })).nextCursor;
  // @ts-expect-error
  ctx.call("absent");
  // @ts-expect-error
  ctx.call("rows");
  // @ts-expect-error
  ctx.call("rows", { id: 1, owner: "fixed" });
  // @ts-expect-error
  ctx.sql("OTHER", "");
  return [count, more];
};`;
  const tools = [
    { name: "outer", handler: { type: "code", file: "a.ts" } },
    { name: "rows", inputSchema, fixed: { owner: "a" }, handler: { ...sql, paging: { type: "offset" } } },
    { name: "count", hidden: true, outputSchema: { type: "number" }, handler: { type: "text", text: "" } },
  ];
  expect(typeErrors({ env: [{ name: "DB" }], tools, files: { "a.ts": source } })).toBe("");
});
