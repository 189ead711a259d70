import { parse as parseHost } from "tldts";
import { parseAllowedHost } from "@/runtime/definition/hosts";
import { InputError } from "@/runtime/definition/text";
import { encode } from "@/runtime/handlers/http/values";
import { type CurlCommand, has, valuesOf } from "./command";
import type { ToolBuilder } from "./tool-builder";
import { VARIABLE } from "./words";

export interface Address {
  origin: string;
  /** It is undefined if a shell variable holds it. */
  host: string | undefined;
  user: string;
  path: string;
  search: string;
  /** A word for the service, such as "github". */
  site: string;
}

export function addressOf(command: CurlCommand): Address {
  const { url, warnings } = command;
  // curl reads brackets and braces as patterns, unless a backslash or -g says otherwise.
  if (
    !has(command, "globoff") &&
    /(?<!\\)(\{[^{}]*,[^{}]*\}|\[\w+-\w+(:\d+)?\])/.test(url.replace(/\[[a-z]{2}[^\]]*\]/gi, ""))
  )
    warnings.push("curl would make several requests of the pattern in this URL. The tool sends it as it is written.");
  const plain = has(command, "globoff") ? url : url.replace(/\\([[\]{}])/g, "$1");
  const given = /^(\w+:\/\/|\uE000)/.test(plain) ? plain : `http://${plain}`;
  const [, scheme = "", user = "", host = "", folder = "", search = ""] =
    /^(https?:\/\/|(?=\uE000))(?:([^/?#]*)@)?([^/?#]+)([^?#]*)\??([^#]*)/i.exec(given) ?? [];
  const isKnown = host.search(VARIABLE) === -1;
  if (!host || (isKnown && !parseAllowedHost(host)))
    throw new InputError("The command's URL is not an http or https address.");
  if (!isKnown) warnings.push("The host is in a variable. Add it to the allowed hosts yourself.");
  // An upload to a folder goes there under the file's own name.
  const [upload] = valuesOf(command, /^upload-file$/);
  const path = upload && /(^|\/)$/.test(folder) ? `${folder || "/"}${encode(upload.replace(/^.*[/\\]/, ""))}` : folder;
  const domain = isKnown ? parseHost(host).domainWithoutSuffix : undefined;
  const site =
    domain
      ?.toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|(?<=^.{40}).+/g, "") || "api";
  return {
    origin: scheme.toLowerCase() + host,
    host: isKnown ? host.toLowerCase() : undefined,
    user,
    path,
    search,
    site,
  };
}

/** A segment with a digit in it may be an id or a key, so the author is offered to make it an input or a secret. */
export function pathTemplate(path: string, builder: ToolBuilder): string {
  const segments = path.split("/");
  const templates = segments.map((segment, index) => {
    if (!/\d/.test(segment) || /^v\d+$|[^\w.:~-]/.test(segment)) return builder.literal(segment);
    const before = segments[index - 1] ?? "";
    return builder.value(
      "path",
      /^[a-z_-]+$/i.test(before) ? `${before.replace(/s$/, "")}_id` : "id",
      segment,
      "fixed",
    );
  });
  return templates.join("/");
}
