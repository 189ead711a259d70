import { codeTools } from "../support/api";

// The items that the official suite's scenarios call, as an ordinary definition.

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";
const SILENCE = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=";

const json = JSON.stringify;
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const string = { type: "string" };
const blob = (base64, type) => `return new Blob([Buffer.from(${json(base64)}, "base64")], { type: ${json(type)} });`;
const content = (...blocks) => `return ctx.result({ content: ${json(blocks)} });`;
const ask = (key, message, properties) => `ctx.elicit(${json({ key, message, schema: object(properties) })})`;
const report = (properties) =>
  `return "The answer was " + JSON.stringify(await ctx.elicit(${json({ message: "Fill this in", schema: object(properties, []) })}));`;
const pause = "await new Promise((done) => setTimeout(done, 50));";

const image = { type: "image", data: PIXEL, mimeType: "image/png" };
const embedded = {
  type: "resource",
  resource: { uri: "test://embedded-resource", mimeType: "text/plain", text: "Embedded words" },
};
const askName = ask("user_name", "What is your name?", { name: string });
const greet = `return "Hello, " + (await ${askName}).content?.name + "!";`;
const sample = 'ctx.sample({ key: "capital_question", prompt: "What is the capital of France?", maxTokens: 100 })';
const roots = 'ctx.roots({ key: "client_roots" })';
const confirmed = `await ${ask("confirm", "Go on?", { ok: { type: "boolean" } })}; return "state-ok";`;
const logs = `for (const step of ["started", "working", "finished"]) { ctx.log("info", step); ${pause} } return "Logged";`;
const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

const { tools, files } = codeTools({
  greet: { source: 'return "Hello, " + args.name + "!";', inputSchema: object({ name: string }) },
  slow_compute: {
    source: `await (await import("node:timers/promises")).setTimeout(args.seconds * 1000, null, { signal: ctx.signal }); return "Computed " + args.label;`,
    inputSchema: object({ seconds: { type: "number" }, label: string }, []),
    task: {},
    timeoutMs: 120_000,
  },
  failing_job: { source: 'throw new Error("The job failed");', task: { required: true } },
  // What a handler throws is a result. A task fails as a whole when, for example, its time is up.
  protocol_error_job: { source: "await new Promise(() => {});", task: {}, timeoutMs: 200 },
  confirm_delete: {
    source: `const { content } = await ${ask("confirm", "Delete it?", { confirm: { type: "boolean" } })}; return (content?.confirm ? "Deleted " : "Kept ") + args.filename;`,
    inputSchema: object({ filename: string }, []),
    task: {},
  },
  multi_input: {
    source: `return Promise.all([${ask("name", "Your name?", { name: string })}, ${ask("confirm", "Go on?", { confirm: { type: "boolean" } })}]);`,
    task: {},
  },
  test_tool_with_task: {
    source: `const { content } = await ${askName}; await ctx.startTask(); return "Hello, " + content?.name + "!";`,
    task: { required: true, askFirst: true },
  },
  test_simple_text: 'return "Some words";',
  test_image_content: blob(PIXEL, "image/png"),
  test_audio_content: blob(SILENCE, "audio/wav"),
  test_embedded_resource: content(embedded),
  test_multiple_content_types: content({ type: "text", text: "Three kinds" }, image, embedded),
  test_error_handling: 'throw new Error("This always fails");',
  test_tool_with_progress: `for (const done of [0, 50, 100]) { ctx.progress(done, 100); ${pause} } return "Finished";`,
  test_tool_with_logging: logs,
  test_logging_tool: logs,
  test_sampling: { inputSchema: object({ prompt: string }), source: "return (await ctx.sample(args.prompt)).text;" },
  test_elicitation: {
    inputSchema: object({ message: string }),
    source: `return JSON.stringify(await ctx.elicit({ message: args.message, schema: ${json(object({ username: string, email: string }))} }));`,
  },
  test_elicitation_sep1034_defaults: report({
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
  test_elicitation_sep1330_enums: report({
    untitledSingle: { type: "string", enum: ["option1", "option2", "option3"] },
    titledSingle: { type: "string", oneOf: titled("value1", "value2", "value3") },
    legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
    untitledMulti: { type: "array", items: { type: "string", enum: ["option1", "option2", "option3"] } },
    titledMulti: { type: "array", items: { anyOf: titled("value1", "value2", "value3") } },
  }),
  test_missing_capability: `return (await ${sample}).text;`,
  test_streaming_elicitation: greet,
  test_trigger_tool_change: 'ctx.notify.listChanged("tools"); return "Sent";',
  test_trigger_prompt_change: 'ctx.notify.listChanged("prompts"); return "Sent";',
  test_input_required_result_elicitation: greet,
  test_input_required_result_sampling: `return (await ${sample}).text;`,
  test_input_required_result_list_roots: `return await ${roots};`,
  test_input_required_result_request_state: confirmed,
  test_input_required_result_tampered_state: confirmed,
  test_input_required_result_multiple_inputs: `return await Promise.all([${askName}, ${sample}, ${roots}]);`,
  test_input_required_result_multi_round: `return [await ${ask("step1", "Your name?", { name: string })}, await ${ask("step2", "A colour?", { color: string })}];`,
  test_input_required_result_capabilities: `return ctx.client.capabilities.elicitation ? await ${askName} : await ${sample};`,
  test_custom_headers: {
    inputSchema: object({ region: { type: "string", "x-mcp-header": "Region" } }),
    source: "return args.region;",
  },
});

const described = (items) => items.map((item) => ({ description: `The suite's ${item.name}`, ...item }));
const say = (text) => ({ type: "messages", messages: [{ role: "user", text }] });
const required = (...names) => names.map((name) => ({ name, required: true }));
const code = (file) => ({ type: "code", file });

export const definition = {
  cache: { ttlMs: 60_000, cacheScope: "public" },
  tools: described(tools),
  resources: described([
    { name: "text", uri: "test://static-text", mimeType: "text/plain", handler: { type: "text", text: "Fixed words" } },
    { name: "binary", uri: "test://static-binary", mimeType: "image/png", handler: { type: "blob", base64: PIXEL } },
    { name: "watched", uri: "test://watched-resource", handler: { type: "text", text: "Watched words" } },
    {
      name: "template",
      uriTemplate: "test://template/{id}/data",
      handler: { type: "text", text: "Data for {{args.id}}" },
    },
    { name: "any", uriTemplate: "test://example-{name}", handler: { type: "text", text: "Embedded words" } },
  ]),
  prompts: described([
    { name: "test_simple_prompt", handler: say("A fixed prompt") },
    {
      name: "test_prompt_with_arguments",
      arguments: required("arg1", "arg2"),
      completions: { arg1: ["paris", "park"] },
      handler: say("{{args.arg1}} and {{args.arg2}}"),
    },
    {
      name: "test_prompt_with_embedded_resource",
      arguments: required("resourceUri"),
      handler: {
        type: "messages",
        messages: [
          { role: "user", resource: "{{args.resourceUri}}" },
          { role: "user", text: "Read that." },
        ],
      },
    },
    { name: "test_prompt_with_image", handler: code("image.ts") },
    { name: "test_input_required_result_prompt", handler: code("asking.ts") },
  ]),
  skills: [{ folder: "skills/release-notes" }],
  files: {
    ...files,
    "skills/release-notes/SKILL.md":
      "---\nname: release-notes\ndescription: Writes release notes.\n---\n\nFollow [the style](references/style.md).\n",
    "skills/release-notes/references/style.md": "Lead with {{what}} changed.\n",
    "skills/release-notes/logo.png.base64": PIXEL,
    "image.ts": `export default () => ${json([
      { role: "user", content: image },
      { role: "user", content: "Look at that." },
    ])};`,
    "asking.ts": `export default async (args, ctx) => JSON.stringify(await ${ask("user_context", "What context?", { context: string })});`,
  },
};
