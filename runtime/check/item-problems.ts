import { type Issue, pointer } from "../definition/json";
import { callerFieldOf, Template } from "../definition/template";
import type { Definition, Item, ItemList, Resource, Tool } from "../definition/types";
import { UriTemplate } from "../definition/uri-template";
import { headerFaults, urlFault } from "../handlers/http/faults";
import { kindOf } from "../handlers/kinds";
import { apiTemplates, type PlacedText, templatesOf } from "../references/in-parts";
import { personalProblems, sessionProblems } from "./caller-problems";
import type { Problem } from "./problem";
import { apiReferenceProblems, referenceProblems } from "./reference-problems";
import { schemaFaults, unmeantValues } from "./schema-faults";
import { toolProblems } from "./tool-problems";

const error = (path: string, message: string): Problem => ({ severity: "error", path, message });

function templateProblems([text, at]: PlacedText): Problem[] {
  const path = pointer(...at);
  try {
    const placeholders = new Template(text).placeholders();
    const unknown = placeholders.find(({ name }) => /^@caller(\.|$)/.test(name) && !callerFieldOf(name.slice(1)));
    if (unknown)
      return [
        error(path, `There is no {{${unknown.name}}}. Write {{@caller.id}}, {{@caller.email}} or {{@caller.groups}}.`),
      ];
    const unscoped = placeholders.filter(
      ({ name, inSection }) => !inSection && !/^(args|env|@caller)(\.|$)/.test(name),
    );
    return [...new Set(unscoped.map(({ name }) => name))].map((name) => ({
      severity: "warning",
      path,
      message: `{{${name}}} is always empty. Write ${callerFieldOf(name) ? `{{@${name}}} for the caller's` : `{{args.${name}}} for an input`}, or \\{{ for a literal {{.`,
    }));
  } catch (fault) {
    return [error(path, `The template is broken: ${(fault as Error).message.replace(/ at \d+$/, "")}.`)];
  }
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

/** A host may run a tool that is marked read-only without asking anyone. */
function* hintProblems({ annotations, handler }: Tool): Generator<Problem> {
  if (!kindOf(handler).writes?.(handler) || annotations?.readOnlyHint !== true) return;
  const path = "/annotations/readOnlyHint";
  const message = "It changes data and is marked as only reading, so a host may run it without asking.";
  yield { severity: "warning", path, message, fix: { label: "Unmark it", changes: [{ path, value: false }] } };
}

/** What is wrong with one item, apart from its code. Paths are within the item. */
export function* itemProblems(item: Item, list: ItemList, definition: Definition): Generator<Problem> {
  const { inputSchema, outputSchema } = item as Tool;
  const within = (field: string, issues: Issue[]): Problem[] =>
    issues.map(({ path, message }) => error(`/${field}${path}`, message));
  if (inputSchema) yield* within("inputSchema", schemaFaults(inputSchema, "input"));
  for (const { path, message } of unmeantValues(inputSchema ?? {}))
    yield { severity: "warning", path: `/inputSchema${path}`, message };
  if (outputSchema) yield* within("outputSchema", schemaFaults(outputSchema, "output"));
  yield* addressProblems(item as Resource);
  yield* hintProblems(item as Tool);
  yield* toolProblems(item, definition);
  yield* sessionProblems(item, definition);
  const inTemplates = templatesOf(item).flatMap(templateProblems);
  // What a broken template names is a guess.
  const broken = inTemplates.filter(({ severity }) => severity === "error").map(({ path }) => path);
  yield* referenceProblems(item, definition).filter(({ path }) => !broken.includes(path));
  yield* inTemplates;
  const { handler } = item;
  yield* within("handler", [...(kindOf(handler).faults?.(handler, list) ?? [])]);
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
    yield* apiTemplates(name, { baseUrl, headers, auth }).flatMap(templateProblems).map(named);
  }
  yield* apiReferenceProblems(definition);
  yield* personalProblems(definition);
}
