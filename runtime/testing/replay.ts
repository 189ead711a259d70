import { Buffer } from "node:buffer";
import { shorten } from "../definition/mask";
import type { RecordedFetch } from "../definition/saved-test";

export type SentRequest = Omit<RecordedFetch, "response">;

/** What identifies a request in a recording. Headers are left out, since they are where credentials go. */
export async function describeRequest(
  input: RequestInfo | URL,
  { method, body }: RequestInit = {},
): Promise<SentRequest> {
  const request = input instanceof Request ? input : undefined;
  const fields = body instanceof FormData && [...body].map(([name, value]) => `${name}=${value}`).join("\n");
  const text =
    fields ||
    (typeof body === "string" || body instanceof URLSearchParams ? String(body) : await request?.clone().text());
  return {
    method: (method ?? request?.method ?? "GET").toUpperCase(),
    url: new URL(request?.url ?? String(input)).href,
    body: text || undefined,
  };
}

/** A `fetch` that answers from recordings, and notes each request that has none. */
export function replayFetch(recordings: RecordedFetch[], unrecorded: string[]): typeof fetch {
  const used = new Set<RecordedFetch>();
  return async (input, init) => {
    const { method, url, body } = await describeRequest(input, init);
    const sameAddress = recordings.filter(
      (each) => each.method === method && URL.canParse(each.url) && new URL(each.url).href === url,
    );
    const matching = sameAddress.filter((each) => each.body === undefined || each.body === body);
    // In their order, and then the last one again.
    const found = matching.find((each) => !used.has(each)) ?? matching.at(-1);
    if (!found) {
      unrecorded.push(`${method} ${url}${sameAddress.length > 0 ? ` with the body ${shorten(body ?? "", 500)}` : ""}`);
      throw new TypeError(`No answer is recorded for ${method} ${url}.`);
    }
    used.add(found);
    const { status, headers, base64, body: text } = found.response;
    const content = base64 === undefined ? Buffer.from(text ?? "") : Buffer.from(base64, "base64");
    return Object.defineProperty(new Response(content.length > 0 ? content : null, { status, headers }), "url", {
      value: url,
    });
  };
}
