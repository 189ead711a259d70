// The fields of -F, whose syntax is in curl's manual under --form.

import type { Style } from "@/runtime/definition/authoring";
import { parseKeepingDigits } from "@/runtime/definition/exact-json";
import type { HttpHandler } from "@/runtime/definition/types";
import { type CurlCommand, cut } from "./command";
import { keepsOrder } from "./pairs";
import type { ToolBuilder } from "./tool-builder";

interface Field {
  name: string;
  /** "@" is a file, and "<" a text that is read from one. */
  source: string;
  text: string;
  type?: string;
}

/** A word in quotes, in which a backslash escapes only a quote or itself, or else all up to a semicolon. */
const WORD = /^[ \t]*(?:"((?:[^"\\]|\\[\s\S])*)"[^;]*|([^;]*))/;

function readField(given: string, warn: (message: string) => void): Field {
  const [name, value] = cut(given, "=");
  const source = /^[@<]/.test(value) ? value.charAt(0) : "";
  const [word = "", quoted, bare = ""] = WORD.exec(value.slice(source.length)) ?? [];
  const rest = value.slice(source.length + word.length);
  const TYPE = /;\s*type=\s*([\w.+-]+\/[\w.+-]+(?:;\s*charset=[\w-]+)?)/i;
  const others = rest
    .replace(TYPE, "")
    .replace(source === "@" ? /;\s*filename=[^;]*/i : /^$/, "")
    .replace(/^[;\s]+/, "");
  if (others)
    warn(`In the field ${name}, what follows the semicolon was left out. curl does not take it for part of the value.`);
  if (source === "@" && bare.includes(",")) warn(`The field ${name} has several files, and the tool takes one.`);
  return { name, source, text: quoted?.replace(/\\(["\\])/g, "$1") ?? bare.trim(), type: TYPE.exec(rest)?.[1] };
}

function jsonIn({ text, type }: Field): unknown {
  try {
    return /json/i.test(type ?? "") && /^\s*\{/.test(text) ? parseKeepingDigits(text, true) : text;
  } catch {
    return text;
  }
}

export function formBody(
  { options, warnings }: CurlCommand,
  builder: ToolBuilder,
): Pick<HttpHandler, "body" | "bodyType" | "styles"> | undefined {
  const fields = options.flatMap(([option, value]): Field[] => {
    if (option === "form") return [readField(value, (message) => warnings.push(message))];
    const [name, text] = cut(value, "=");
    return option === "form-string" ? [{ name, source: "", text }] : [];
  });
  if (fields.length === 0) return undefined;
  if (!keepsOrder(fields.map(({ name }) => [name, ""])))
    warnings.push("The form's fields are sent in another order than the command's.");
  const body = [...new Set(fields.map(({ name }) => name))].map((name) => {
    const values = fields
      .filter((field) => field.name === name)
      .map((field) => {
        if (field.source === "@") return builder.file(name, field.text);
        if (field.source === "<") return builder.input(name, { type: "string", description: "The text of a file" });
        return builder.value("body", name, jsonIn(field));
      });
    return [name, values.length > 1 ? values : values[0]];
  });
  // FormData would turn a line break into CRLF, which a part with a type of its own is spared.
  const typed = fields.flatMap(({ name, type, text }) =>
    type || text.includes("\n") ? [[name, (type ?? "text/plain") as Style]] : [],
  );
  return {
    bodyType: "multipart",
    body: Object.fromEntries(body),
    ...(typed.length > 0 && { styles: { body: Object.fromEntries(typed) } }),
  };
}
