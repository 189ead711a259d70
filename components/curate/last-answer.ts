import type { CallEntry } from "@/components/api/types";
import { asData, observe, type RecordedFetch } from "@/runtime/definition/saved-test";

/** What an API last answered, before it was trimmed. */
export interface LastAnswer {
  url: string;
  /** One on each line, in lower case. */
  headers: string;
  /** It is undefined if the answer is not JSON, or was too large to be recorded. */
  json: object | undefined;
}

/** The log has only the start of a body, and a playground run's recording has all of it. `untrimmed` is the result, if it is that too. */
export function lastAnswer(entry: CallEntry | undefined, untrimmed: unknown): LastAnswer | undefined {
  const request = entry?.requests?.at(-1);
  if (!request?.response) return undefined;
  const recorded: RecordedFetch[] = JSON.parse(entry?.recording ?? "[]");
  const json = [untrimmed, recorded.at(-1)?.response.body, request.response.body]
    .map(asData)
    .find((each) => typeof each === "object");
  return { url: request.url, headers: request.response.headers, json: json ?? undefined };
}

/** The same for another MCP server, whose reply holds a tool's result. */
export function lastMcpAnswer(entry: CallEntry | undefined, untrimmed: unknown): LastAnswer | undefined {
  const answer = lastAnswer(entry, undefined);
  const { result } = Object(answer?.json);
  const json = untrimmed ?? (result && asData(observe(result).value));
  // A list of content blocks is not the tool's own data.
  const isData = typeof json === "object" && (!result || asData(observe(result).value) !== result.content);
  return answer && { ...answer, json: isData ? json : undefined };
}
