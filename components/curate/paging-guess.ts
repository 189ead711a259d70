// Tells from one answer whether it has more pages, and how its API gives them.

import type { HttpPaging } from "@/runtime/definition/authoring";
import { isObject } from "@/runtime/definition/json";
import type { HttpHandler } from "@/runtime/definition/types";
import { jmespathName } from "./kept-fields";
import type { LastAnswer } from "./last-answer";

const NEXT =
  /^(next(_?(page_?)?(cursor|token|marker|link|url|uri|href)|_?page)?|end_?cursor|continuation_?token|cursor|after|@odata\.nextLink)$/i;
const MORE = /^(has_?(more|next(_?page)?)|more)$/i;
const TOTAL = /^total(_?(count|results|items|size))?$/i;
const CURSOR_KEY = /cursor|page_?token|next_?token|continuation|marker|after$/i;
const [PAGE_KEY, OFFSET_KEY] = [
  /^(page|page_?(number|no|num)|page\[number\])$/i,
  /^\$?(offset|skip|start|start_?(at|index)|page\[offset\])$/i,
];

interface Member {
  key: string;
  expression: string;
  value: unknown;
}

/** The members of an answer's envelope, which are those outside its lists. The outer ones come first. */
function membersOf(value: unknown, outer = "", depth = 0): Member[] {
  const own = Object.entries(isObject(value) && depth < 3 ? value : {}).map(([key, member]) => ({
    key,
    expression: outer + jmespathName(key),
    value: member,
  }));
  return [...own, ...own.flatMap((each) => membersOf(each.value, `${each.expression}.`, depth + 1))];
}

/** The key of the request, in its query or its body, whose name fits. */
function keyLike({ url, query = {}, body }: HttpHandler, pattern: RegExp): { query: string; in?: "body" } | undefined {
  const inUrl = Array.from(url.matchAll(/[?&]([^=&]+)=/g), ([, key]) => key as string);
  const inQuery = [...Object.keys(query), ...inUrl].find((key) => pattern.test(key));
  const inBody = Object.keys(isObject(body) ? body : {}).find((key) => pattern.test(key));
  return inQuery ? { query: inQuery } : inBody ? { query: inBody, in: "body" } : undefined;
}

function byLink(handler: HttpHandler, link: string, next?: string): HttpPaging {
  const keys = [CURSOR_KEY, PAGE_KEY, OFFSET_KEY].flatMap((pattern) => keyLike(handler, pattern)?.query ?? []);
  return { type: "link", next, query: keys.find((key) => new URLSearchParams(link.replace(/^[^?]*/, "")).has(key)) };
}

function byCounting(
  handler: HttpHandler,
  { json, headers, url }: LastAnswer,
  members: Member[],
): HttpPaging | undefined {
  const [page, offset] = [keyLike(handler, PAGE_KEY), keyLike(handler, OFFSET_KEY)];
  const lists = members.filter(({ value }) => Array.isArray(value)) as (Member & { value: unknown[] })[];
  const [longest] = lists.toSorted((a, b) => b.value.length - a.value.length);
  const count = (Array.isArray(json) ? json : (longest?.value ?? [])).length;
  const total = members.find(({ key, value }) => TOTAL.test(key) && typeof value === "number");
  const all = total?.value ?? /^x-total-count: (\d+)/m.exec(headers)?.[1];
  const asked = /[?&](?:limit|per_?page|page_?size|size|count|max_?results)=(\d+)/i.exec(url)?.[1];
  // With no word from the API, a round number of entries is the sign of a full page.
  const isFull = asked === undefined ? count % 5 === 0 && count >= 10 : count >= Number(asked);
  const saysMore = members.find(({ key, value }) => MORE.test(key) && typeof value === "boolean")?.value;
  const key = page ?? offset;
  if (!key || count === 0 || !(saysMore ?? (all === undefined ? isFull : Number(all) > count))) return undefined;
  const current = members.find((each) => each.key === key.query)?.value;
  const start = page && current === 0 ? 0 : undefined;
  return { type: page ? "page" : "offset", ...key, start, items: longest?.expression, total: total?.expression };
}

export function guessPaging(handler: HttpHandler, answer: LastAnswer): HttpPaging | undefined {
  const link = /^link: .*?<([^<>]*)>[^<\n]*\brel="?(?:[\w ]* )?next\b/im.exec(answer.headers)?.[1];
  if (link !== undefined) return byLink(handler, link);
  const members = membersOf(answer.json);
  const more = members.find(({ key, value }) => MORE.test(key) && typeof value === "boolean");
  if (more?.value === false) return undefined;
  const next = members.find(
    ({ key, value }) =>
      NEXT.test(key) &&
      (typeof value === "number" ? value > 0 && !/page$/i.test(key) : typeof value === "string" && value !== ""),
  );
  if (next && /^(https?:)?\/.*\?/.test(next.value as string))
    return byLink(handler, next.value as string, next.expression);
  const implied = next &&
    /^next_?(?=.*(cursor|token))/i.test(next.key) && {
      query: next.key.replace(/^next_?(.)/i, (_all, first) => first.toLowerCase()),
    };
  const key = keyLike(handler, CURSOR_KEY) ?? implied;
  if (next && key) return { type: "cursor", ...key, next: next.expression, more: more?.expression };
  // Some APIs take the id of the last entry as their cursor.
  const list = members.find(({ value }) => Array.isArray(value) && isObject(value.at(-1)) && "id" in value.at(-1));
  if (more && key && list) return { type: "cursor", ...key, next: `${list.expression}[-1].id`, more: more.expression };
  return byCounting(handler, answer, members);
}
