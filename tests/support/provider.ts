// A model provider on loopback, which speaks each provider's streaming format and refuses what their docs forbid.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { api, uniqueName } from "./api";

export const KEY = "sk-test-0123456789abcdef";
const [TOKENS_IN, TOKENS_OUT] = [11, 7];

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const textIn = (content) => (typeof content === "string" ? content : content.map(({ text = "" }) => text).join(""));

/** `read` gives a request in one shape for all, and `write` the events of an answer. */
const FORMATS = {
  anthropic: {
    path: /^\/messages$/,
    key: (headers) => headers["x-api-key"],
    error: (message) => ({ type: "error", error: { type: "api_error", message } }),
    read({ model, system = [], messages, tools = [] }) {
      const blocks = messages.flatMap(({ content }) => content);
      return {
        model,
        system: textIn(system),
        tools: tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
        prompts: messages.filter(({ role }) => role === "user").map(({ content }) => textIn(content)),
        calls: blocks.filter(({ type }) => type === "tool_use").map(({ name }) => name),
        results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textIn(content)),
      };
    },
    *write({ text, calls }) {
      const message = { id: "msg_1", type: "message", role: "assistant", content: [] };
      yield { type: "message_start", message: { ...message, usage: { input_tokens: TOKENS_IN, output_tokens: 1 } } };
      const blocks = [
        ...(text ? [[{ type: "text", text: "" }, halves(text).map((text) => ({ type: "text_delta", text }))]] : []),
        ...calls.map(({ id, name, json }) => [
          { type: "tool_use", id, name, input: {} },
          halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json })),
        ]),
      ];
      for (const [index, [content_block, deltas]] of blocks.entries()) {
        yield { type: "content_block_start", index, content_block };
        for (const delta of deltas) yield { type: "content_block_delta", index, delta };
        yield { type: "content_block_stop", index };
      }
      const delta = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" };
      yield { type: "message_delta", delta, usage: { output_tokens: TOKENS_OUT } };
      yield { type: "message_stop" };
    },
  },
  openai: {
    path: /^\/responses$/,
    key: (headers) => headers.authorization?.slice("Bearer ".length),
    error: (message) => ({ error: { message, type: "error", code: null } }),
    read: ({ model, input, tools = [] }) => ({
      model,
      system: textIn(input.find(({ role }) => role === "system" || role === "developer")?.content ?? ""),
      tools: tools.map(({ name, description, parameters }) => ({ name, description, schema: parameters })),
      prompts: input.filter(({ role }) => role === "user").map(({ content }) => textIn(content)),
      calls: input.filter(({ type }) => type === "function_call").map(({ name }) => name),
      results: input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
    }),
    *write({ text, calls }) {
      yield { type: "response.created", response: { id: "resp_1", created_at: 1, model: "m" } };
      if (text) {
        const message = { output_index: 0, item: { type: "message", id: "msg_1" } };
        yield { type: "response.output_item.added", ...message };
        for (const delta of halves(text)) yield { type: "response.output_text.delta", item_id: "msg_1", delta };
        yield { type: "response.output_item.done", ...message };
      }
      for (const [index, { id, name, json }] of calls.entries()) {
        const [output_index, item] = [index + 1, { type: "function_call", id: `fc_${id}`, call_id: id, name }];
        yield { type: "response.output_item.added", output_index, item: { ...item, arguments: "" } };
        yield {
          type: "response.output_item.done",
          output_index,
          item: { ...item, arguments: json, status: "completed" },
        };
      }
      yield { type: "response.completed", response: { usage: { input_tokens: TOKENS_IN, output_tokens: TOKENS_OUT } } };
    },
  },
  google: {
    path: /^\/models\/(.+):streamGenerateContent\?alt=sse$/,
    key: (headers) => headers["x-goog-api-key"],
    error: (message) => ({ error: { code: 400, message, status: "FAILED" } }),
    read({ systemInstruction, contents, tools = [] }, [, model]) {
      const parts = contents.flatMap((each) => each.parts);
      // Gemini takes a call back only with the signature that came with it.
      if (parts.some((part) => part.functionCall && part.thoughtSignature !== "signed"))
        throw new Error("No signature.");
      return {
        model,
        system: textIn(systemInstruction?.parts ?? []),
        tools: (tools[0]?.functionDeclarations ?? []).map(({ name, description, ...schemas }) => ({
          name,
          description,
          schema: schemas.parameters ?? schemas.parametersJsonSchema ?? { type: "object" },
        })),
        prompts: contents.filter(({ role }) => role === "user").map((each) => textIn(each.parts)),
        calls: parts.flatMap(({ functionCall }) => functionCall?.name ?? []),
        results: parts.flatMap(({ functionResponse }) => functionResponse?.response.content ?? []),
      };
    },
    *write({ text, calls }) {
      const candidate = (parts, more) => ({ candidates: [{ content: { role: "model", parts }, ...more }] });
      for (const piece of text ? halves(text) : []) yield candidate([{ text: piece }]);
      for (const { name, json } of calls)
        yield candidate([{ functionCall: { name, args: JSON.parse(json) }, thoughtSignature: "signed" }]);
      const usageMetadata = { promptTokenCount: TOKENS_IN, candidatesTokenCount: TOKENS_OUT };
      yield { ...candidate([], { finishReason: "STOP" }), usageMetadata };
    },
  },
  compatible: {
    path: /^\/chat\/completions$/,
    key: (headers) => headers.authorization?.slice("Bearer ".length),
    error: (message) => ({ error: { message } }),
    read: ({ model, messages, tools = [] }) => ({
      model,
      system: messages.find(({ role }) => role === "system")?.content ?? "",
      tools: tools.map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        schema: parameters,
      })),
      prompts: messages.filter(({ role }) => role === "user").map(({ content }) => textIn(content)),
      calls: messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name)),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    }),
    *write({ text, calls }) {
      const chunk = (delta, finish_reason = null) => ({ id: "1", choices: [{ index: 0, delta, finish_reason }] });
      for (const content of text ? halves(text) : []) yield chunk({ role: "assistant", content });
      for (const [index, { id, name, json }] of calls.entries())
        yield chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: json } }] });
      const usage = { prompt_tokens: TOKENS_IN, completion_tokens: TOKENS_OUT };
      yield { ...chunk({}, calls.length > 0 ? "tool_calls" : "stop"), usage };
    },
  },
};

export const KINDS = Object.keys(FORMATS);

function check({ tools, calls, results }) {
  for (const { name, schema } of tools)
    if (!/^[A-Za-z_][\w-]{0,63}$/.test(name) || schema.type !== "object") throw new Error(`Bad tool ${name}.`);
  if (calls.length !== results.length) throw new Error("Each call needs a result.");
}

/**
 * Adds a provider to the studio, with the models "small" and "large". `decide` gets each request, and gives
 * `{text, calls: [[name, args]]}` or `{status}`. With `ending: "hang"` or `"break"`, the answer's end never comes.
 */
export async function addProvider(studio, kind, decide) {
  const [format, requests, name] = [FORMATS[kind], [], uniqueName()];
  const server = createServer(async (request, response) => {
    const refuse = (status, message) =>
      response
        .writeHead(status, { "content-type": "application/json", "retry-after-ms": "1", location: "/moved" })
        .end(JSON.stringify(format.error(message)));
    const [place, raw] = [format.path.exec(request.url), await json(request)];
    if (!place) return refuse(404, "No such path.");
    if (format.key(request.headers) !== KEY) return refuse(401, `Wrong key: ${format.key(request.headers)}`);
    let asked;
    try {
      asked = { ...format.read(raw, place), raw, closed: once(response, "close") };
      check(asked);
    } catch ({ message }) {
      return refuse(400, message);
    }
    asked.prompts = asked.prompts.filter(Boolean);
    requests.push(asked);
    const { status, text, calls = [], ending } = decide(asked);
    if (status) return refuse(status, "The provider's own words.");
    const made = calls.map(([name, args = {}], index) => ({
      id: `call_${requests.length}_${index}`,
      name,
      json: typeof args === "string" ? args : JSON.stringify(args),
    }));
    const events = [...format.write({ text, calls: made })];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of ending ? events.slice(0, kind === "anthropic" ? -2 : -1) : events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    if (ending !== "hang") response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const settings = { kind, baseUrl: `http://127.0.0.1:${server.address().port}`, models: ["small", "large"], key: KEY };
  const put = (changes) => api(studio, "PUT", `/providers/${name}`, { ...settings, ...changes });
  const { status, text } = await put();
  if (status !== 200) throw new Error(text);
  return {
    name,
    model: `${name}/small`,
    settings,
    requests,
    put,
    stop: () => server.close().closeAllConnections(),
    async remove() {
      server.close().closeAllConnections();
      await api(studio, "DELETE", `/providers/${name}`);
    },
  };
}

/** The events of a route's answer. */
export const eventsOf = ({ text }) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A model that picks the first tool whose description has the prompt's first word, and rewords "other" when it is asked to. */
export function byFirstWord({ tools, prompts: [prompt] }) {
  if (tools[0]?.name === "propose") {
    const better = { tool: "other", name: "close_ticket", description: "Close a ticket." };
    return { calls: [["propose", { tools: [better, { tool: "unrelated", name: "x", description: "Hijacked" }] }]] };
  }
  const [word, id] = prompt.split(" ");
  const tool = tools.find(({ description }) => description?.startsWith(word)) ?? (id && tools[0]);
  return tool ? { calls: [[tool.name, { id: Number(id) }]] } : { text: "Hello." };
}

const byId = { type: "object", properties: { id: { type: "integer" } } };
export const TICKETS = {
  tools: [
    {
      name: "get_ticket",
      description: "Show a ticket.",
      inputSchema: byId,
      annotations: { readOnlyHint: true },
      handler: { type: "text", text: "Ticket {{args.id}}" },
    },
    {
      name: "other",
      description: "Does it.",
      inputSchema: byId,
      handler: { type: "text", text: "Closed {{args.id}}" },
    },
    { name: "unrelated", description: "Weather now.", handler: { type: "text", text: "Sunny" } },
  ],
  evals: [
    { prompt: "Show 1", tool: "get_ticket", arguments: { id: 1 } },
    { prompt: "Close 2", tool: "other" },
    { prompt: "Hi" },
  ],
};
