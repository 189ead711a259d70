import { argumentSchema, propertiesOf } from "../definition/arguments";
import { type Issue, own, pointer } from "../definition/json";
import { Template } from "../definition/template";
import { completionsOf, type Definition, type Item, type Resource, type Tool } from "../definition/types";
import { UriTemplate } from "../definition/uri-template";
import { headerFaults, httpFaults, stringsIn, urlFault } from "./http-problems";
import type { Problem } from "./problem";
import { impossibleRanges, schemaFaults } from "./schema-faults";
import { sqlProblems } from "./sql-problems";

const error = (path: string, message: string): Problem => ({ severity: "error", path, message });

function* templateProblems(
  text: string,
  path: string,
  item: Item | undefined,
  definition: Definition,
): Generator<Problem> {
  let template: Template;
  try {
    template = new Template(text);
  } catch (fault) {
    yield error(path, `The template is broken: ${(fault as Error).message.replace(/ at \d+$/, "")}.`);
    return;
  }
  const inputs = item ? propertiesOf(argumentSchema(item)) : {};
  const messages = new Set<string>();
  for (const { name, inSection } of template.placeholders()) {
    const [scope, key] = name.split(".");
    if (scope === "args") {
      if (key !== undefined && own(inputs, key) === undefined) messages.add(`{{${name}}} is not one of the inputs.`);
    } else if (scope === "env") {
      if (!definition.env?.some((variable) => variable.name === key)) {
        messages.add(`{{${name}}} is not one of this server's variables.`);
      }
    } else if (!inSection) {
      messages.add(`{{${name}}} is always empty. Write {{args.${name}}} for an input, or \\{{ for a literal {{.`);
    }
  }
  for (const message of messages) yield { severity: "warning", path, message };
}

function* addressProblems({ uri, uriTemplate }: Resource): Generator<Problem> {
  if (uri !== undefined && !URL.canParse(uri)) yield error("/uri", "A URI needs a scheme, as in docs://handbook.");
  if (uri !== undefined && /\{.+\}/.test(uri)) {
    yield { severity: "warning", path: "/uri", message: "This URI is fixed. To make {…} a variable, use uriTemplate." };
  }
  if (uriTemplate === undefined) return;
  try {
    new UriTemplate(uriTemplate);
    if (!/^([a-z][a-z0-9+.-]*:|\{\+)/i.test(uriTemplate)) throw new Error("It needs a scheme, as in docs://pages/{id}");
  } catch (fault) {
    yield error("/uriTemplate", `The URI template is broken. ${(fault as Error).message}.`);
  }
}

function* completionProblems(item: Item, { files }: Definition): Generator<Problem> {
  for (const [name, source] of completionsOf(item)) {
    const path = pointer("completions", name);
    if (own(propertiesOf(argumentSchema(item)), name) === undefined) {
      yield {
        severity: "warning",
        path,
        message: `There are suggestions for "${name}", which is not one of the arguments.`,
      };
    }
    if (!Array.isArray(source) && own(files, source.file) === undefined)
      yield error(path, `The file ${source.file} does not exist.`);
  }
}

/** What is wrong with one item, apart from its code. Paths are within the item. */
export function* itemProblems(item: Item, definition: Definition): Generator<Problem> {
  const { inputSchema, outputSchema, confirm } = item as Tool;
  const within = (field: string, issues: Issue[]): Problem[] =>
    issues.map(({ path, message }) => error(`/${field}${path}`, message));
  if (inputSchema) yield* within("inputSchema", schemaFaults(inputSchema, "input"));
  for (const { path, message } of impossibleRanges(inputSchema ?? {}))
    yield { severity: "warning", path: `/inputSchema${path}`, message };
  if (outputSchema) yield* within("outputSchema", schemaFaults(outputSchema, "output"));
  if (confirm !== undefined) yield* templateProblems(confirm, "/confirm", item, definition);
  yield* completionProblems(item, definition);
  yield* addressProblems(item as Resource);

  const { handler } = item;
  if (handler.type === "text") yield* templateProblems(handler.text, "/handler/text", item, definition);
  if (handler.type === "messages") {
    for (const [index, { text, resource = "" }] of handler.messages.entries()) {
      const path = `/handler/messages/${index}/${text === undefined ? "resource" : "text"}`;
      yield* templateProblems(text ?? resource, path, item, definition);
    }
  }
  if (handler.type === "code" && own(definition.files, handler.file) === undefined) {
    yield error("/handler/file", `The handler's file ${handler.file} does not exist.`);
  }
  if (handler.type === "http") {
    yield* within("handler", [...httpFaults(handler, definition)]);
    const { url, query, headers, body } = handler;
    for (const [text, path] of stringsIn({ url, query, headers, body }, "/handler"))
      yield* templateProblems(text, path, item, definition);
  }
  if (handler.type === "sql") yield* sqlProblems(handler, item, definition);
}

export function* apiProblems(definition: Definition): Generator<Problem> {
  for (const [name, { baseUrl, headers, auth }] of Object.entries(definition.apis ?? {})) {
    const at = pointer("apis", name);
    const named = (problem: Problem): Problem => ({ ...problem, message: `API ${name}: ${problem.message}` });
    const urls = {
      "/baseUrl": baseUrl,
      ...(auth?.type === "clientCredentials" && { "/auth/tokenUrl": auth.tokenUrl }),
    };
    for (const [path, url] of Object.entries(urls)) {
      const fault = urlFault(url, false);
      if (fault) yield named(error(at + path, fault));
    }
    const keyHeader = auth?.type === "apiKey" && auth.in !== "query" ? { [auth.name]: "" } : {};
    for (const { path, message } of [...headerFaults(headers, "/headers"), ...headerFaults(keyHeader, "/auth")])
      yield named(error(at + path, message));
    for (const [text, path] of stringsIn({ baseUrl, headers, auth }, at)) {
      for (const problem of templateProblems(text, path, undefined, definition)) yield named(problem);
    }
  }
}
