import { issuesError, StudioError } from "@/lib/base/errors";
import { itemProblems } from "@/runtime/check/item-problems";
import { argumentSchema } from "@/runtime/definition/arguments";
import { changedAt, isObject } from "@/runtime/definition/json";
import { pagingInputs } from "@/runtime/definition/listed-schemas";
import type { Definition, HttpHandler, Resource, Tool } from "@/runtime/definition/types";
import { Expressions, keyCode, type WriteValue } from "./expressions";

const LINE = 80;

const LOCAL_FUNCTIONS = {
  text: `/** A value inside a text: nothing if it is absent, and JSON if it is an object. */
const text = (value: unknown): string =>
  value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);`,
  list: `/** A list as it is, and any other value as a list of one, unless it is empty. */
const list = (value: unknown): any[] => (Array.isArray(value) ? value : value ? [value] : []);`,
};

function literal(value: unknown, string: (text: string) => string, indent: string): string {
  if (typeof value === "string") return string(value);
  if (!Array.isArray(value) && !isObject(value)) return JSON.stringify(value);
  const inner = `${indent}  `;
  const [open, close] = Array.isArray(value) ? ["[", "]"] : ["{", "}"];
  const members = Object.entries(value).map(
    ([key, member]) => `${Array.isArray(value) ? "" : `${keyCode(key)}: `}${literal(member, string, inner)}`,
  );
  const pad = open === "{" && members.length > 0 ? " " : "";
  const line = `${open}${pad}${members.join(", ")}${pad}${close}`;
  if (indent.length + line.length < LINE && !line.includes("\n")) return line;
  return `${open}\n${members.map((member) => `${inner}${member},\n`).join("")}${indent}${close}`;
}

/** The same choice of encoding that a handler makes as it runs, made here from the text that comes before. */
function urlValue(expressions: Expressions): WriteValue {
  return (value, name, before) => {
    if (name.startsWith("env.") && /^(https?:\/\/[^/?#]*)?$/i.test(before))
      return expressions.asText(value, name, before);
    if (/[?#]/.test(before)) return expressions.call("encode", value.code);
    return expressions.call("segment", value.code, JSON.stringify(name.replace(/^args\./, "")));
  };
}

function withoutPagingInputs(handler: HttpHandler, inputs: string[]): HttpHandler {
  const { paging, url } = handler;
  if (paging?.query === undefined || inputs.length === 0) return handler;
  const place = "in" in paging && paging.in === "body" ? "body" : "query";
  const [path, ...pairs] = url.split(/[?&]/);
  const kept = pairs.filter((pair) => !pair.startsWith(`${paging.query}=`));
  const rest =
    kept.length === pairs.length ? handler : { ...handler, url: [path, kept.join("&")].filter(Boolean).join("?") };
  return rest[place] ? changedAt(rest, [place, paging.query], () => undefined) : rest;
}

/** The source of a code handler that makes the same request as the item's `http` handler, and gives the same result. */
export function httpToCode(item: Tool | Resource, definition: Definition): string {
  const { handler } = item;
  if (handler.type !== "http") throw new StudioError("invalid", `${item.name} has no HTTP handler to convert.`);
  if (handler.waitUntil)
    throw new StudioError(
      "invalid",
      `${item.name} waits for a job, which cannot be written as code for you. Turn that off first.`,
    );
  const faults = [...itemProblems(item, "tools", definition)].filter(
    ({ severity, path }) => severity === "error" && path.startsWith("/handler"),
  );
  if (faults.length > 0)
    throw issuesError(
      "invalid",
      "Fix the request first.",
      faults.map(({ path, message }) => ({ path, message })),
    );

  const expressions = new Expressions(argumentSchema(item), definition.env ?? []);
  const templated = ["path", "query", "headers", "cookies", "body"] as const;
  const plain = [
    "bodyType",
    "optionalBody",
    "arrays",
    "styles",
    "select",
    "errorWhen",
    "exactNumbers",
    "paging",
  ] as const;
  // The cursor chooses the page, and the inputs that did are about to go.
  const request = withoutPagingInputs(handler, pagingInputs(item));
  const fields = (["api", "method", "url", ...templated, ...plain] as const).flatMap((key) => {
    if (request[key] === undefined) return [];
    if (key === "url") return [`    url: ${expressions.text(request.url.trim(), urlValue(expressions))},\n`];
    const write = (text: string): string =>
      templated.some((each) => each === key) ? expressions.value(text) : JSON.stringify(text);
    return [`    ${key}: ${literal(request[key], write, "    ")},\n`];
  });
  if (handler.paging) fields.push("    cursor: args.cursor,\n");
  const type = "uri" in item || "uriTemplate" in item ? "Resource" : "Tool";
  const borrowed = ["segment", "encode"].filter((name) => expressions.used.has(name));
  const locals = Object.entries(LOCAL_FUNCTIONS).flatMap(([name, source]) =>
    expressions.used.has(name) ? [`${source}\n\n`] : [],
  );
  return `import type { ${type} } from "mortise";

${locals.join("")}const handler: ${type}<${JSON.stringify(item.name)}> = async (args, ctx) => {
  const { ${["request", ...borrowed].join(", ")} } = ctx.http;
  return request({
${fields.join("")}  });
};

export default handler;
`;
}
