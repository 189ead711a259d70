import { createHash } from "node:crypto";
import jmespath from "jmespath";
import type { HttpPaging } from "../../definition/authoring";
import { isObject, own } from "../../definition/json";
import { CallFailure } from "../../server/failure";
import { isTruthy } from "./answer";
import { changeQuery, linkInBody, linkInHeader, type QueryChange, queryChange } from "./link-paging";
import type { RequestParts } from "./request";

/** Where a page begins. */
export interface Position {
  /** The value of the key that chooses the page. */
  at?: string | number;
  link?: QueryChange;
  /** How many entries came before it, and a mark of those on the page before. */
  seen?: number;
  mark?: string;
}

type Counting = Extract<HttpPaging, { type: "page" | "offset" }>;

const inBody = (paging: HttpPaging): boolean => "in" in paging && paging.in === "body";

/** The number that a counted list begins with: the author's, or else the one that the request has. */
function startOf({ url, query, body }: RequestParts, paging: Counting): number {
  const fields = inBody(paging) ? body : query;
  const given = (isObject(fields) ? own(fields, paging.query) : undefined) ?? url.searchParams.get(paging.query);
  return paging.start ?? (/^\d+$/.test(String(given)) ? Number(given) : paging.type === "page" ? 1 : 0);
}

export const firstPosition = (parts: RequestParts, paging: HttpPaging): Position =>
  paging.type === "page" || paging.type === "offset" ? { at: startOf(parts, paging) } : {};

/** The parts with the key that chooses a page set. A link's change is made later, to the whole URL. */
export function partsAt(parts: RequestParts, paging: HttpPaging, { at }: Position): RequestParts {
  const key = paging.query;
  if (key === undefined) return parts;
  if (inBody(paging)) return at === undefined ? parts : { ...parts, body: { ...(parts.body as object), [key]: at } };
  const url = new URL(parts.url);
  // A placeholder in the URL leaves an empty value behind when its input is absent.
  if (at !== undefined || url.searchParams.get(key) === "") changeQuery(url, { drop: [key], add: [] });
  return { ...parts, url, query: at === undefined ? parts.query : { ...parts.query, [key]: at } };
}

/** The lists in an answer that have entries, and are not inside another list. */
function listsIn(value: unknown, depth = 0): unknown[][] {
  if (Array.isArray(value)) return value.length > 0 ? [value] : [];
  return isObject(value) && depth < 4 ? Object.values(value).flatMap((member) => listsIn(member, depth + 1)) : [];
}

function entriesIn(json: unknown, { items }: Counting): unknown[] {
  const lists = listsIn(json);
  const found = items ? (jmespath.search(json ?? null, items) ?? []) : lists.length <= 1 && (lists[0] ?? []);
  if (Array.isArray(found)) return found;
  throw new CallFailure("error", "Paging cannot tell which list holds the answer's entries. Name it in paging.items.");
}

/** Unless the API says where the list ends, it ends with an empty page. A short one proves nothing, since many filter late. */
function nextCounted(
  paging: Counting,
  { at = 0, seen = 0, mark }: Position,
  { response, json }: Fetched,
): Position | undefined {
  const entries = entriesIn(json, paging);
  if (entries.length === 0) return undefined;
  const newMark = createHash("sha256").update(JSON.stringify(entries)).digest("base64url").slice(0, 6);
  if (newMark === mark)
    throw new CallFailure(
      "error",
      `The API gave the last page again. It has no more, or it ignores "${paging.query}".`,
    );
  const total = paging.total ? jmespath.search(json, paging.total) : response.headers.get("x-total-count");
  const isCounted = /^\d+$/.test(String(total));
  if (isCounted && seen + entries.length >= Number(total)) return undefined;
  if (/rel="?(prev|first|last)/.test(response.headers.get("link") ?? "") && !linkInHeader(response)) return undefined;
  return { at: Number(at) + (paging.type === "page" ? 1 : entries.length), seen: seen + entries.length, mark: newMark };
}

export interface Fetched {
  response: Response;
  json: unknown;
  /** The first page's URL, and the keys in it that sign in. */
  first: URL;
  signInKeys: string[];
}

/** Where the next page begins, if there is one. */
export function nextPosition(paging: HttpPaging, position: Position, fetched: Fetched): Position | undefined {
  const { response, json = null, first, signInKeys } = fetched;
  if (paging.type === "link") {
    const url = paging.next ? linkInBody(json, paging.next) : linkInHeader(response);
    const link = url === undefined ? undefined : queryChange(url, first, signInKeys);
    const isNew = JSON.stringify(link) !== JSON.stringify(position.link ?? { drop: [], add: [] });
    return link && isNew ? { link } : undefined;
  }
  if (paging.type !== "cursor") return nextCounted(paging, position, fetched);
  if (paging.more && !isTruthy(jmespath.search(json, paging.more))) return undefined;
  const at = jmespath.search(json, paging.next);
  // Some APIs end their lists with a cursor of 0.
  if (!isTruthy(at) || String(at) === "0" || at === position.at) return undefined;
  if (typeof at === "string" || typeof at === "number") return { at };
  throw new CallFailure("error", `paging.next must give a text or a number, and ${paging.next} gives neither.`);
}
