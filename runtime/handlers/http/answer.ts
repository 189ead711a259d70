import { Buffer } from "node:buffer";
import jmespath from "jmespath";
import { parseKeepingDigits } from "../../definition/exact-json";
import { isObject } from "../../definition/json";
import { limits, mebibytes } from "../../definition/limits";
import { type Mask, shorten } from "../../definition/mask";
import type { HttpHandler } from "../../definition/types";
import { type BodyListener, bodyListeners } from "../../outbound/shared-bodies";
import { CallFailure } from "../../server/failure";
import { textOf } from "./media-types";
import { askedWaitMs } from "./send";

type AnswerRules = Pick<HttpHandler, "method" | "select" | "errorWhen" | "exactNumbers">;

const QUOTED_CHARACTERS = 2_000;

/** Reads until `most` bytes are passed, and lets the rest go. */
export async function readSome(
  body: ReadableStream<Uint8Array> | null,
  most: number,
  listener?: BodyListener,
): Promise<{ bytes: Buffer; cut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    listener?.(chunk);
    chunks.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  // Not awaited: a copy of the stream is cancelled only once every reader has let go.
  if (size > most) void body?.cancel().catch(() => {});
  else listener?.();
  return { bytes: Buffer.concat(chunks), cut: size > most };
}

/** As JMESPath has it: 0 is true, and what is empty is false. */
export function isTruthy(value: unknown): boolean {
  if (Array.isArray(value) || isObject(value)) return Object.keys(value).length > 0;
  return value !== null && value !== false && value !== "";
}

function cutToFit(text: string, wasCut: boolean): string {
  if (!wasCut && text.length <= limits.upstreamText) return text;
  return `${text.slice(0, limits.upstreamText)}\n\n[The answer was cut here, at ${limits.upstreamText.toLocaleString("en")} characters. Ask for less of it.]`;
}

export const headersOf = ({ headers }: Response): Record<string, string> =>
  Object.fromEntries([...headers.keys()].map((name) => [name, headers.get(name) as string]));

export interface Answer {
  /** What a code handler would return for it. It is undefined if there is no content. */
  value: unknown;
  /** All of it, if it is JSON. */
  json?: unknown;
}

interface Content extends Answer {
  text?: string;
}

/** With `wantsJson`, any text is tried as JSON, since APIs often call their JSON plain text. */
async function readContent(
  response: Response,
  { exactNumbers }: AnswerRules,
  wantsJson: boolean,
  most: number,
): Promise<Content> {
  const contentType = response.headers.get("content-type")?.toLowerCase() ?? "";
  const type = contentType.replace(/\s*;.*/, "");
  const { bytes, cut } = await readSome(response.body, most, bodyListeners.get(response));
  if (bytes.length === 0) return { value: undefined };
  const text = textOf(bytes, contentType, cut);
  if (text === undefined) {
    if (cut && response.ok)
      throw new CallFailure("invalid_result", `The API's ${type} is larger than the limit of ${mebibytes(most)}.`);
    return { value: new Blob([bytes as Uint8Array<ArrayBuffer>], { type }) };
  }
  try {
    if (wantsJson || type.includes("json"))
      return { value: undefined, json: parseKeepingDigits(text, exactNumbers), text };
  } catch {
    // It is passed on as the text that it is.
  }
  return { value: cutToFit(text, cut), text };
}

function trimmed({ value, json }: Content, select: string | undefined): Answer {
  if (json === undefined) return { value };
  const selected = select ? jmespath.search(json, select) : json;
  const written = JSON.stringify(selected);
  return { value: written.length > limits.upstreamText ? cutToFit(written, true) : selected, json };
}

function refusal(response: Response): string {
  const waitMs = askedWaitMs(response);
  const wait = waitMs ? ` It asks for a wait of ${Math.ceil(waitMs / 1000)} seconds.` : "";
  return `The API answered ${`${response.status} ${response.statusText}`.trim()}.${wait}`;
}

/** An answer with no content says what it has to say in its headers. */
function withoutContent(response: Response, method: string, mask: Mask): unknown {
  const { status } = response;
  if (/^(HEAD|OPTIONS)$/i.test(method)) {
    const shown = Object.entries(headersOf(response)).filter(([name]) => name !== "set-cookie");
    return { status, headers: Object.fromEntries(shown.map(([name, value]) => [name, mask(value)])) };
  }
  const location = response.headers.get("location");
  return `The API answered ${status}, with no content.${location ? ` Location: ${mask(location)}` : ""}`;
}

/** What an API answered, as the value that a code handler would return for it. A failure throws. */
export async function readAnswer(
  response: Response,
  rules: AnswerRules,
  mask: Mask,
  wantsJson = false,
): Promise<Answer> {
  const { method, select, errorWhen } = rules;
  const most = response.ok ? limits.upstreamBytes : 64 * 1024;
  const content = await readContent(response, rules, wantsJson || Boolean(select || errorWhen), most);
  const failure = (lead: string): CallFailure =>
    new CallFailure("error", `${lead} ${shorten(mask(content.text ?? ""), QUOTED_CHARACTERS)}`.trim());
  if (!response.ok) throw failure(refusal(response));
  if (content.json === undefined) return { value: content.value ?? withoutContent(response, method, mask) };
  if (errorWhen && isTruthy(jmespath.search(content.json, errorWhen))) throw failure("The API reported an error.");
  return trimmed(content, select);
}

/** The body of an answer of any status. Only a success is trimmed. */
export async function readBody(response: Response, rules: AnswerRules): Promise<unknown> {
  const content = await readContent(response, rules, Boolean(rules.select), limits.upstreamBytes);
  return trimmed(content, response.ok ? rules.select : undefined).value ?? null;
}
