// A link to the next page is never fetched as it is. Only its query is taken, and goes to the handler's own address.

import LinkHeader from "http-link-header";
import jmespath from "jmespath";
import { CallFailure } from "../../server/failure";

/** How the next page's query differs from the first's. */
export interface QueryChange {
  drop: string[];
  /** Pairs, encoded as the API wrote them. */
  add: string[];
}

const pairsOf = ({ search }: URL): string[] => search.slice(1).split("&").filter(Boolean);

const keyOf = (pair: string): string => [...new URLSearchParams(pair).keys()][0] ?? "";

const lastSegment = ({ pathname }: URL): string | undefined => pathname.split("/").findLast(Boolean);

export function changeQuery(url: URL, { drop, add }: QueryChange): void {
  url.search = [...pairsOf(url).filter((pair) => !drop.includes(keyOf(pair))), ...add].join("&");
}

export function linkInHeader({ headers }: Response): string | undefined {
  try {
    return LinkHeader.parse(headers.get("link") ?? "").rel("next")[0]?.uri;
  } catch (error) {
    throw new CallFailure("error", `The API's Link header cannot be read: ${(error as Error).message}.`);
  }
}

export function linkInBody(json: unknown, expression: string): string | undefined {
  const link = jmespath.search(json ?? null, expression);
  return typeof link === "string" && link !== "" ? link : undefined;
}

/** `kept` are the keys that sign in, which are sent with every page whatever the link says. */
export function queryChange(link: string, first: URL, kept: string[]): QueryChange {
  const next = URL.canParse(link, first) ? new URL(link, first) : undefined;
  // The same list may go by another address, as behind a proxy, or where GitHub names a repository by its id.
  if (!next?.search || lastSegment(next) !== lastSegment(first))
    throw new CallFailure("error", "The API's next page is at another path, and paging never leaves the tool's own.");
  const isChanged = (key: string): boolean =>
    !kept.includes(key) && String(first.searchParams.getAll(key)) !== String(next.searchParams.getAll(key));
  const add = pairsOf(next).filter((pair) => isChanged(keyOf(pair)));
  // A token may stand for the filters, and its API then refuses them beside it. A page's number never does.
  const hasToken = add.some((pair) => !/=\d*$/.test(pair) || /=.*=/.test(pair));
  const isDropped = (key: string): boolean => isChanged(key) && (hasToken || next.searchParams.has(key));
  return { drop: [...new Set(first.searchParams.keys())].filter(isDropped), add };
}
