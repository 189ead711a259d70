import { specTypeSchemas } from "@modelcontextprotocol/server";
import type { ClientCapabilities, FormQuestion, SampleRequest, UrlQuestion } from "../../definition/authoring";
import type { JsonObject } from "../../definition/json";
import { fillDefaults, schemaFault } from "../../definition/schema-check";
import type { JsonSchema } from "../../definition/types";

/** Something to ask the client, as the protocol words it. */
export interface Question {
  method: "elicitation/create" | "sampling/createMessage" | "roots/list";
  params: JsonObject;
}

type SpecType = keyof typeof specTypeSchemas;

function faultIn(type: SpecType, value: unknown): string | undefined {
  const [issue] = specTypeSchemas[type]["~standard"].validate(value).issues ?? [];
  return issue && `${issue.path?.map(String).join(".")}: ${issue.message}`;
}

function checked(method: Question["method"], given: object, type: SpecType, advice: string): Question {
  const params = JSON.parse(JSON.stringify(given));
  const fault = faultIn(type, params);
  if (fault) throw new TypeError(`${advice} (${fault})`);
  return { method, params };
}

export function elicitation(question: FormQuestion | UrlQuestion): Question {
  const { message } = question;
  if ("url" in question) {
    if (typeof message !== "string" || !URL.canParse(question.url))
      throw new TypeError("ctx.elicit takes a message and a whole URL.");
    return { method: "elicitation/create", params: { mode: "url", message, url: question.url } };
  }
  const params = { mode: "form", message, requestedSchema: { type: "object", properties: {}, ...question.schema } };
  const advice = "ctx.elicit takes a message and a flat schema of text, numbers, booleans and choices";
  return checked("elicitation/create", params, "ElicitRequestFormParams", advice);
}

export function sampling({ key: _, prompt, messages = [], maxTokens = 1_000, ...rest }: SampleRequest): Question {
  const all = [...messages, ...(prompt === undefined ? [] : [{ role: "user", content: prompt }])].map((message) =>
    typeof message.content === "string" ? { ...message, content: { type: "text", text: message.content } } : message,
  );
  const params = { ...rest, maxTokens, messages: all.length > 0 ? all : undefined };
  return checked(
    "sampling/createMessage",
    params,
    "CreateMessageRequestParams",
    "ctx.sample takes a prompt or messages",
  );
}

export const ROOTS: Question = { method: "roots/list", params: {} };

/** The capability that a question needs and the client lacks, if any. */
export function lacking({ method, params }: Question, has: ClientCapabilities): ClientCapabilities | undefined {
  if (method === "roots/list") return has.roots ? undefined : { roots: {} };
  if (method === "sampling/createMessage") {
    if (params.tools || params.toolChoice) return has.sampling?.tools ? undefined : { sampling: { tools: {} } };
    return has.sampling ? undefined : { sampling: {} };
  }
  if (params.mode === "url") return has.elicitation?.url ? undefined : { elicitation: { url: {} } };
  // Before there were modes, a bare capability meant forms.
  return has.elicitation && (has.elicitation.form || !has.elicitation.url) ? undefined : { elicitation: { form: {} } };
}

/** Whether it has the shape of an answer to such a question. */
export function isAnswerTo({ method }: Question, response: unknown): boolean {
  if (method === "roots/list") return !faultIn("ListRootsResult", response);
  return !faultIn(method === "elicitation/create" ? "ElicitResult" : "CreateMessageResultWithTools", response);
}

/** The answer as the handler gets it, or undefined if it does not answer this question. */
export function readAnswer({ method, params }: Question, response: unknown): JsonObject | undefined {
  if (!isAnswerTo({ method, params }, response)) return undefined;
  const answer = structuredClone(response) as JsonObject;
  if (method !== "elicitation/create") return answer;
  if (answer.action !== "accept" || params.mode === "url") return { action: answer.action };
  const [schema, content] = [params.requestedSchema as JsonSchema, answer.content ?? {}];
  fillDefaults(schema, content);
  return schemaFault(schema, content) ? undefined : { action: "accept", content };
}
