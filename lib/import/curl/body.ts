import { parseKeepingDigits } from "@/runtime/definition/exact-json";
import { findTooDeep, isObject, isSameJson } from "@/runtime/definition/json";
import type { HttpHandler } from "@/runtime/definition/types";
import { type CurlCommand, has, valuesOf } from "./command";
import { formBody } from "./form";
import { decodePairs, encodedData, fieldsOf } from "./pairs";
import type { ToolBuilder } from "./tool-builder";

const FORM = "application/x-www-form-urlencoded";
export const DATA = /^(data|json)/;

/** `type` is the Content-Type that curl would send, where the handler would not by itself. */
type Body = Pick<HttpHandler, "body" | "bodyType" | "styles"> & { type?: string };

/** Undefined unless it is JSON that would be sent again with the same digits. */
function asJson(text: string): unknown {
  try {
    const value = JSON.parse(text);
    return findTooDeep(value, 100) || !isSameJson(value, parseKeepingDigits(text, true)) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** curl calls every body a form. This tells one from other text that has an = in it, such as a line of measurements. */
function looksLikeForm(data: string, command: CurlCommand): boolean {
  const pairs = data.split("&");
  if (!pairs.every((pair) => /^[\p{L}\p{N}_.\-[\]%+$:@*~\uE000\uE001]+=[^\r\n]*$/u.test(pair))) return false;
  return !pairs.some((pair) => (has(command, "data-binary") ? /\s/ : /\s\S+=/).test(pair));
}

export function bodyOf(command: CurlCommand, type: string, builder: ToolBuilder): Body {
  const [upload, second] = valuesOf(command, /^upload-file$/);
  if (second !== undefined) command.warnings.push("The command uploads several files, and the tool takes one.");
  if (upload !== undefined) return { bodyType: "file", body: builder.file("file", upload) };
  const form = formBody(command, builder);
  if (form) return form;
  const given = command.options.filter(([name]) => DATA.test(name));
  if (given.length === 0 || has(command, "get")) return {};
  const curlsType = has(command, "json") ? "application/json" : FORM;
  const [option = "", first = ""] = given[0] ?? [];
  if (given.length === 1 && /^(data-binary|json)$/.test(option) && first.startsWith("@"))
    return { bodyType: "file", body: builder.file("file", first.slice(1)), type: curlsType };

  const data = encodedData(command, DATA).join(has(command, "json") ? "" : "&");
  const json = type === "" || type.includes("json") ? asJson(data) : undefined;
  if (typeof json === "object" && json !== null && type === "" && !has(command, "json"))
    command.warnings.push("The body is JSON, so it is sent as JSON. curl would have called it a form.");
  if (isObject(json))
    return {
      body: Object.fromEntries(Object.entries(json).map(([key, value]) => [key, builder.value("body", key, value)])),
    };
  if (Array.isArray(json)) return { body: builder.value("body", "body", json) };
  const pairs = (type || curlsType).includes("urlencoded") && looksLikeForm(data, command) && decodePairs(data);
  if (pairs) return { bodyType: "form", body: fieldsOf(pairs, "body", builder) };
  if (data !== "") command.warnings.push("The body is kept as one text. Look through it for credentials.");
  return { bodyType: "text", body: builder.value("body", "body", data, "fixed"), type: curlsType };
}
