import { PARSE_ERROR } from "@modelcontextprotocol/server";
import { findTooDeep } from "../definition/json";
import { limits, mebibytes } from "../definition/limits";
import { REFUSED } from "../dispatch/rpc";

export const REQUEST_TOO_LARGE = `A request can be ${mebibytes(limits.requestBytes)} at most.`;

const MOST_MESSAGES = 100;

/** Reads the body of a POST. A fault is for an answer with the status 400. */
export function parsePost(text: string): { body: unknown } | { fault: string; code: number } {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    return { fault: "The body is not valid JSON.", code: PARSE_ERROR };
  }
  if (findTooDeep(body, limits.jsonDepth))
    return { fault: `JSON can be nested ${limits.jsonDepth} levels deep at most.`, code: REFUSED };
  if (Array.isArray(body) && body.length > MOST_MESSAGES)
    return { fault: `A batch can have ${MOST_MESSAGES} messages at most.`, code: REFUSED };
  return { body };
}
