import type { Api, Definition } from "@/runtime/definition/types";
import { labelOf, type SignInChoice } from "./sign-ins";
import type { ComparedDraft, OpenApiUpdate } from "./update";

/** An API's address, with each variable's default. It is undefined where a variable has none. */
function addressOf({ baseUrl }: Api, { env = [] }: Pick<Definition, "env">): string | undefined {
  const filled = baseUrl
    .replace(/\?.*/, "")
    .replace(/\{\{env\.(\w+)\}\}/g, (all, name) => env.find((each) => each.name === name)?.default ?? all);
  return filled.includes("{{") ? undefined : filled.replace(/\/+$/, "");
}

/** What a newer description says of the API as a whole. */
export function connectionChanges(
  draft: ComparedDraft,
  name: string,
  imported: Definition,
  signIns: SignInChoice[],
): Pick<OpenApiUpdate, "headers" | "notices"> {
  const [mine, theirs] = [draft.apis?.[name], imported.apis?.[imported.name]] as [Api, Api];
  const notices: string[] = [];
  const [before, after] = [addressOf(mine, draft), addressOf(theirs, imported)];
  if (before && after && before !== after) notices.push(`Its address is now ${after}, and this server has ${before}.`);
  const [label, offered] = [labelOf(mine.auth), signIns.slice(0, -1)];
  const labels = offered.flatMap((each) =>
    each.name.endsWith(":personal") ? labelOf({ type: "bearer", token: "" }) : each.label.split(", and "),
  );
  if (offered.length > 0 && !labels.includes(label))
    notices.push(`Its sign-in is now: ${offered.map((each) => each.label).join("; or ")}. This server has: ${label}.`);
  const own = new Map(Object.entries(mine.headers ?? {}).map(([key, value]) => [key.toLowerCase(), value]));
  const added = Object.entries(theirs.headers ?? {}).filter(([key, value]) => {
    const [current, isSecret] = [own.get(key.toLowerCase()), String(value).includes("{{env.")];
    if (isSecret && current === undefined)
      notices.push(`Its sign-in also has the header ${key}, which this server does not send.`);
    if (!isSecret && current !== undefined && current !== value)
      notices.push(`Its header ${key} is now ${value}, and this server sends ${current}.`);
    return !isSecret && current === undefined;
  });
  return { headers: Object.fromEntries(added), notices };
}
