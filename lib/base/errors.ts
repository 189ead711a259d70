import type { Issue } from "@/runtime/definition/json";
import { InputError } from "@/runtime/definition/text";

const STATUS = {
  bad_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  needs_force: 409,
  precondition_failed: 412,
  too_large: 413,
  invalid: 422,
  invalid_definition: 422,
  cannot_build: 422,
  cannot_start: 422,
  cannot_install: 422,
  cannot_connect: 422,
  needs_approval: 409,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof STATUS;

/** A refusal whose message is written for the person who will read it. Any other error is our fault. */
export class StudioError extends Error {
  override readonly name = "StudioError";
  readonly code: ErrorCode;
  readonly status: number;
  readonly issues: Issue[] | undefined;
  /** More members for the API's answer. */
  details?: object;

  constructor(code: ErrorCode, message: string, issues?: Issue[]) {
    super(message);
    this.code = code;
    this.status = STATUS[code];
    this.issues = issues;
  }
}

/** Next's routes and the server are separate module graphs, each with its own copy of the class. */
export function isStudioError(error: unknown): error is StudioError {
  return error instanceof Error && error.name === "StudioError";
}

/** An error whose message names the first fault, for readers who see only the message. */
export function issuesError(code: ErrorCode, lead: string, issues: Issue[]): StudioError {
  const [{ path, message }] = issues as [Issue];
  const more = issues.length > 1 ? ` (and ${issues.length - 1} more)` : "";
  return new StudioError(code, `${lead} ${path ? `${path}: ` : ""}${message}${more}`, issues);
}

/** Runs one of the runtime's readers, and turns its complaint about the input into a refusal. */
export function refusingBadInput<T>(lead: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? issuesError("invalid", lead, error.issues) : error;
  }
}
