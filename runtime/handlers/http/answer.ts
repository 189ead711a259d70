import { Buffer } from "node:buffer";
import jmespath from "jmespath";
import { parseKeepingDigits } from "../../definition/exact-json";
import { isObject } from "../../definition/json";
import { limits, mebibytes } from "../../definition/limits";
import { type Mask, shorten } from "../../definition/mask";
import type { HttpHandler } from "../../definition/types";
import { CallFailure } from "../../server/failure";

type AnswerRules = Pick<HttpHandler, "select" | "errorWhen">;

const QUOTED_CHARACTERS = 2_000;

/** Reads until `most` bytes are passed, and lets the rest go. */
export async function readSome(
  body: ReadableStream<Uint8Array> | null,
  most: number,
): Promise<{ bytes: Buffer; cut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  // Not awaited: a copy of the stream is cancelled only once every reader has let go.
  if (size > most) void body?.cancel().catch(() => {});
  return { bytes: Buffer.concat(chunks), cut: size > most };
}

export const isTextual = (type: string): boolean =>
  type === "" || /^text\/|^application\/.*(json|xml|yaml|javascript|urlencoded|graphql)/.test(type);

/** As JMESPath has it: 0 is true, and what is empty is false. */
function isTruthy(value: unknown): boolean {
  if (Array.isArray(value) || isObject(value)) return Object.keys(value).length > 0;
  return value !== null && value !== false && value !== "";
}

function cutToFit(text: string, wasCut: boolean): string {
  if (!wasCut && text.length <= limits.upstreamText) return text;
  return `${text.slice(0, limits.upstreamText)}\n\n[The answer was cut here, at ${limits.upstreamText.toLocaleString("en")} characters. Ask for less of it.]`;
}

/** What an API answered, as the value that a code handler would return for it. A failure throws. */
export async function readAnswer(response: Response, { select, errorWhen }: AnswerRules, mask: Mask): Promise<unknown> {
  const contentType = response.headers.get("content-type")?.toLowerCase() ?? "";
  const type = contentType.replace(/\s*;.*/, "");
  const { bytes, cut } = await readSome(response.body, response.ok ? limits.upstreamBytes : 64 * 1024);
  const text = isTextual(type) ? new TextDecoder(/charset="?([\w-]+)/.exec(contentType)?.[1]).decode(bytes) : undefined;
  const failure = (lead: string): CallFailure =>
    new CallFailure("error", `${lead} ${shorten(mask(text ?? ""), QUOTED_CHARACTERS)}`.trim());
  if (!response.ok) throw failure(`The API answered ${`${response.status} ${response.statusText}`.trim()}.`);
  if (bytes.length === 0) return `The API answered ${response.status}, with no content.`;
  if (text === undefined) {
    if (cut)
      throw new CallFailure(
        "invalid_result",
        `The API's ${type} is larger than the limit of ${mebibytes(limits.upstreamBytes)}.`,
      );
    return new Blob([bytes as Uint8Array<ArrayBuffer>], { type });
  }
  let json: unknown;
  try {
    // APIs often call their JSON plain text, so whatever a JMESPath expression is given for is tried too.
    if (!type.includes("json") && !select && !errorWhen) return cutToFit(text, cut);
    json = parseKeepingDigits(text);
  } catch {
    return cutToFit(text, cut);
  }
  if (errorWhen && isTruthy(jmespath.search(json, errorWhen))) throw failure("The API reported an error.");
  const value = select ? jmespath.search(json, select) : json;
  const written = JSON.stringify(value);
  return written.length > limits.upstreamText ? cutToFit(written, true) : value;
}
