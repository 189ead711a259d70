import { Buffer } from "node:buffer";
import { shorten } from "../definition/mask";
import type { RecordedFetch } from "../definition/saved-test";
import { describeParts } from "../handlers/http/multipart";

export type SentRequest = Omit<RecordedFetch, "response">;

/** What identifies a request in a recording. Headers are left out, since they are where credentials go. */
export async function describeRequest(
  input: RequestInfo | URL,
  { method, body }: RequestInit = {},
): Promise<SentRequest> {
  const request = input instanceof Request ? input : undefined;
  // Recordings have always had only this for a file.
  const fields = describeParts(body, () => "[object File]");
  const text =
    fields || (await (body && !(body instanceof ReadableStream) ? new Response(body) : request?.clone())?.text());
  return {
    method: (method ?? request?.method ?? "GET").toUpperCase(),
    url: new URL(request?.url ?? String(input)).href,
    body: text || undefined,
  };
}

const isRead = (method: string): boolean => method === "GET" || method === "HEAD";

/** Answers `fetch` from recordings. A read may be repeated or left out. Any other request must come as often as it did. */
export class Replay {
  readonly #recordings: RecordedFetch[];
  readonly #used = new Set<RecordedFetch>();
  #stray: string | undefined;

  constructor(recordings: RecordedFetch[]) {
    this.#recordings = recordings;
  }

  readonly fetch: typeof fetch = async (input, init) => {
    const { method, url, body } = await describeRequest(input, init);
    const sameAddress = this.#recordings.filter(
      (each) => each.method === method && URL.canParse(each.url) && new URL(each.url).href === url,
    );
    const matching = sameAddress.filter((each) => each.body === undefined || each.body === body);
    const found = matching.find((each) => !this.#used.has(each)) ?? (isRead(method) ? matching.at(-1) : undefined);
    if (!found) {
      const how =
        matching.length > 0
          ? ", once more"
          : sameAddress.length > 0
            ? ` with the body ${shorten(body ?? "", 500)}`
            : "";
      this.#stray ??= `It sent a request that is not recorded: ${method} ${url}${how}`;
      throw new TypeError(`No answer is recorded for ${method} ${url}.`);
    }
    this.#used.add(found);
    const { status, base64, body: text } = found.response;
    const headers = new Headers(found.response.headers);
    // A request that was tried again need not wait again.
    if (headers.has("retry-after") && matching.some((each) => !this.#used.has(each))) headers.set("retry-after", "0");
    const content = base64 === undefined ? Buffer.from(text ?? "") : Buffer.from(base64, "base64");
    return Object.defineProperty(new Response(content.length > 0 ? content : null, { status, headers }), "url", {
      value: url,
    });
  };

  /** How the requests differed from the recorded ones, if they did. A replay signs in without asking for a token. */
  fault(): string | undefined {
    const missed = this.#recordings.find(
      (each) => !this.#used.has(each) && !isRead(each.method) && !each.body?.includes("grant_type=client_credentials"),
    );
    return this.#stray ?? (missed && `It did not send the recorded request ${missed.method} ${missed.url}`);
  }
}
