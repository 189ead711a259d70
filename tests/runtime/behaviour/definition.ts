import { readFileSync } from "node:fs";
import { codeTools } from "../../support/api";
import { curated } from "./curated";
import { apis, converted, httpTools } from "./http";

const helpdesk = JSON.parse(readFileSync(new URL("../../fixtures/helpdesk.json", import.meta.url)));

/** The port is known only once the stand-in API is listening. */
export const definitionFor = ({ host }) => ({
  ...definition,
  allowedHosts: [host, host.replace("127.0.0.1", "localhost")],
});
export const envFor = ({ url }) => ({ ...ENV, BASE_URL: `${url}/v1/` });

export const SECRET = "s3cret/value+with=marks";
const ENV = { API_TOKEN: SECRET, REGION: "eu" };

const object = (properties, more = {}) => ({ type: "object", properties, ...more });

const code = codeTools({
  text: 'return "plain text";',
  object: 'return { content: "just data", when: new Date(0), gone: undefined };',
  list: "return [1, 2];",
  zero: "return 0;",
  nothing: "",
  image: 'return new Blob([new Uint8Array([1, 2, 3])], { type: "image/png" });',
  audio: 'return new Blob([new Uint8Array([1, 2, 3])], { type: "audio/wav" });',
  bytes: "return new Uint8Array([1, 2, 3]);",
  exact:
    'return ctx.result({ content: [{ type: "resource_link", uri: "helpdesk://policy", name: "policy" }], isError: true });',
  malformed: 'return ctx.result({ content: [{ type: "image" }] });',
  response: 'return new Response("a");',
  circular: "const a = {}; a.a = a; return a;",
  huge: 'return "x".repeat(17 * 1024 * 1024);',
  throws: {
    source: 'throw new Error("Refused " + ctx.env.API_TOKEN);',
    outputSchema: object({ id: { type: "number" } }),
  },
  mismatch: { source: 'return { id: "seven" };', outputSchema: object({ id: { type: "number" } }) },
  numbers: { source: "return [1, 2];", outputSchema: { type: "array", items: { type: "number" } } },
  constructor: 'return "constructed";',
  ["__proto__"]: 'return "proto";',
  echo: {
    source: "return args;",
    inputSchema: object(
      {
        id: { type: "integer" },
        constructor: { type: "string" },
        page: object({ size: { type: "integer", default: 20 } }, { default: {} }),
      },
      { required: ["id"], additionalProperties: false },
    ),
  },
  first_id: { source: "return args;", inputSchema: object({ value: { type: "string" } }, { $id: "urn:same" }) },
  second_id: { source: "return args;", inputSchema: object({ value: { type: "number" } }, { $id: "urn:same" }) },
  context: "return { env: Object.keys(ctx.env), region: ctx.env.REGION, caller: ctx.caller.type, client: ctx.client };",
  noisy:
    'console.log("to the log"); process.stdout.write("not a message\\n"); Promise.reject(new Error("stray")); return "quiet";',
  builtin:
    'import { createHash } from "crypto";\nexport default () => createHash("sha1").update("a").digest("hex") + require("node:path").sep;',
  progress: 'ctx.progress(1, 2, "half"); await new Promise((done) => setTimeout(done, 50)); return "done";',
  wait: 'ctx.progress(0); await new Promise((done) => ctx.signal.addEventListener("abort", done)); globalThis.aborted = args.mark;',
  interview: `const count = await ctx.once("count", () => ctx.store.update(args.mark, (old = 0) => old + 1));
    const [name, page] = await Promise.all([
      ctx.elicit({ message: "Name?", schema: { properties: { name: { type: "string" }, age: { type: "integer", default: 3 } }, required: ["name"] } }),
      ctx.elicit({ message: "Sign in", url: "https://example.com/sign-in" }),
    ]);
    const { text } = await ctx.sample("Greet " + name.content.name);
    return { count, stored: await ctx.store.get(args.mark), name, page, text, roots: (await ctx.roots()).roots };`,
  restarted: `ctx.progress(1); ctx.progress(2);
    const code = await ctx.once("a", () => { throw Object.assign(new RangeError("Taken"), { code: "E_DUP" }); }).catch((error) => error.name + error.code);
    const beside = new Promise((done) => setTimeout(done, 150)).then(() => ctx.store.update(args.mark, (old = 0) => old + 1));
    await Promise.all([ctx.elicit({ message: code, schema: {} }), beside]);
    ctx.progress(3);
    await new Promise((done) => setTimeout(done, 50));
    return code + " " + (await ctx.store.get(args.mark));`,
  dated: 'await ctx.once("a", () => ({ at: new Date() }));',
  waiting_update: 'await ctx.store.update("k", async () => 1);',
  patient:
    'try { return await ctx.elicit({ message: args.message, schema: {} }); } catch (error) { return "caught " + error.code; }',
  uncaught: 'await ctx.sample("Hello");',
  wavering: 'await ctx.elicit({ message: "At " + Math.random(), schema: {} });',
  nested: 'await ctx.elicit({ message: "?", schema: { properties: { a: { type: "object" } } } });',
  remove: {
    confirm: "Delete ticket {{args.id}}?",
    inputSchema: object({ id: {} }),
    source: "return ctx.store.update(args.id, (old = 0) => old + 1);",
  },
  store: "return { value: await ctx.store[args.op](...args.with) };",
  count: "return ctx.store.update(args.key, (old = 0) => old + 1);",
  fill: "await Promise.all(Array.from({ length: 101 }, (_, n) => ctx.store.set(args.prefix + (1000 + n), n)));",
  logs: 'ctx.log("debug", "fine detail"); ctx.log("error", { token: ctx.env.API_TOKEN }); await new Promise((done) => setTimeout(done, 50));',
  announce:
    'ctx.notify.resourceUpdated("files://absent"); ctx.notify.resourceUpdated("files://logo"); ctx.notify.listChanged("prompts");',
  aborted: "return { mark: globalThis.aborted };",
});

const text = (value) => ({ type: "text", text: value });
const file = (path) => ({ type: "code", file: path });

/** One definition with a case of everything, which each way of serving must answer alike. */
export const definition = {
  ...helpdesk,
  cache: { ttlMs: 5_000 },
  env: [
    ...helpdesk.env,
    { name: "API_TOKEN", secret: true },
    { name: "REGION" },
    { name: "UNSET", optional: true },
    { name: "BASE_URL" },
  ],
  apis,
  tools: [
    ...helpdesk.tools,
    ...code.tools,
    ...httpTools,
    ...converted.tools,
    ...curated.tools,
    { name: "greet", "x-private": 1, inputSchema: object({ who: {} }), handler: text("Hello {{args.who}}") },
  ],
  resources: [
    ...helpdesk.resources,
    {
      name: "note",
      uriTemplate: "notes:///{name}",
      completions: { name: file("complete.ts") },
      handler: text("{{args.name}}"),
    },
    { name: "items", uriTemplate: "shop://items{?page,limit}", handler: file("args.ts") },
    {
      name: "logo",
      uri: "files://logo",
      mimeType: "image/png",
      title: "Logo",
      icons: [{ src: "data:image/png;base64,AQID" }],
      annotations: { priority: 1 },
      cache: { ttlMs: 9_000, cacheScope: "public" },
      handler: { type: "blob", base64: "AQID" },
    },
    { name: "kept", uriTemplate: "kept://{id}", handler: file("kept.ts") },
    { name: "absent", uri: "files://absent", handler: file("tools/nothing.ts") },
    { name: "failing", uri: "files://failing", handler: file("tools/throws.ts") },
  ],
  prompts: [
    ...helpdesk.prompts,
    {
      name: "one",
      arguments: [{ name: "tone" }],
      completions: { tone: ["Calm", "curt", "warm"] },
      handler: file("tools/text.ts"),
    },
    {
      name: "both",
      handler: { type: "messages", messages: ["a", "b"].map((id) => ({ role: "user", resource: `kept://${id}` })) },
    },
    { name: "dialogue", handler: file("dialogue.ts") },
    { name: "with_policy", handler: { type: "messages", messages: [{ role: "user", resource: "helpdesk://policy" }] } },
  ],
  files: {
    ...helpdesk.files,
    ...code.files,
    ...converted.files,
    ...curated.files,
    "complete.ts":
      "export default ({ value, arguments: others }) => Array.from({ length: 150 }, (_, n) => others.folder + value + n);",
    "kept.ts": 'export default ({ id }, ctx) => ctx.once("load", () => id);',
    "args.ts": "export default (args) => args;",
    "dialogue.ts":
      'export default () => [{ role: "user", content: "Hi" }, { role: "assistant", content: { type: "text", text: "Hello" } }];',
  },
};
