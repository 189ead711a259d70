import type { Item, Tool } from "../definition/types";
import type { CallInfo } from "./call";

/** All that it takes to tell who may use an item. `names` are the tools by which a key may be given it. */
export interface Audience {
  names?: string[];
  groups?: string[];
}

export const audienceOf = ({ comesWith, groups }: Item): Audience => ({ names: comesWith, groups });

export const audienceOfTool = ({
  name,
  aliases = [],
  comesWith = [],
  groups,
}: Pick<Tool, "name" | "aliases" | "comesWith" | "groups">): Audience => ({
  names: [name, ...aliases, ...comesWith],
  groups,
});

const isNamedByKey = ({ tools }: CallInfo, { names }: Audience): boolean =>
  Boolean(names?.some((name) => tools?.includes(name)));

/** Whether an item's `groups` let this caller use it, directly or through another item. A key is in no group. */
export function isInAudience(info: CallInfo, audience: Audience): boolean {
  const [{ caller, byAuthor, runsAs }, { groups }] = [info, audience];
  if (!groups || (byAuthor && !runsAs) || caller.type === "local") return true;
  return isNamedByKey(info, audience) || groups.some((group) => caller.groups?.includes(group));
}

/** Whether a client may list and call it. A key's own list of tools does not limit what those tools call. */
export const mayUse = (info: CallInfo, audience: Audience): boolean =>
  isInAudience(info, audience) && (!info.tools || !audience.names || isNamedByKey(info, audience));

/** Where a handler's context keeps the call's info, out of an author's way. */
export const CALL_INFO = Symbol("info");
/** Where it keeps the client's request. */
export const CALL_REQUEST = Symbol("request");
