import { readEvents } from "@/runtime/definition/events";
import { type Issue, pointerSegments } from "@/runtime/definition/json";
import { fieldLabel } from "./field-label";
import { noteSession } from "./session";

export class ApiError extends Error {
  /** 0 when the studio could not be reached. */
  readonly status: number;
  readonly code: string;
  readonly issues: Issue[];
  /** The other members of the answer's error. */
  readonly details: object;

  constructor(
    status: number,
    { code = "unknown", message, issues = [], ...details }: { code?: string; message: string; issues?: Issue[] },
  ) {
    // The API names the first fault by its pointer, and a person knows the field by its label.
    const path = issues[0]?.path;
    super(path ? message.replace(`${path}: `, () => `${fieldLabel(pointerSegments(path))}: `) : message);
    this.status = status;
    this.code = code;
    this.issues = issues;
    this.details = details;
  }
}

function unreachable(): never {
  throw new ApiError(0, { code: "offline", message: "The studio cannot be reached." });
}

/** Tells the page that its session has ended, and gives the error for whatever found that out. */
export function signedOut(): ApiError {
  noteSession(true);
  return new ApiError(401, { code: "unauthenticated", message: "You are signed out. Sign in again to go on." });
}

/** Rejects with an ApiError unless the answer is a success. */
export async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(unreachable);
  if (response.ok) {
    noteSession(false);
    return response;
  }
  const body = await response.json().catch(() => ({}));
  const error = {
    message: `The studio answered ${response.status}.`,
    ...(typeof body.error === "object" ? body.error : body),
  };
  throw error.code === "unauthenticated" ? signedOut() : new ApiError(response.status, error);
}

export async function send<T>(
  method: string,
  url: string,
  body?: unknown,
  headers?: Record<string, string>,
): Promise<T> {
  const init = { method, body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
  const response = await request(url, init);
  return response.status === 204 ? (undefined as T) : response.json().catch(unreachable);
}

export function api<T = void>(
  method: string,
  path: string,
  body?: unknown,
  headers?: Record<string, string>,
): Promise<T> {
  return send<T>(method, `/api/v1${path}`, body, headers);
}

/** Posts to a route that answers with events, and gives the last. */
export async function apiEvents<Event extends { type: string }>(
  path: string,
  body: unknown,
  signal: AbortSignal,
  onEvent: Parameters<typeof readEvents<Event>>[1],
): ReturnType<typeof readEvents<Event>> {
  const init = { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" }, signal };
  return readEvents(await request(`/api/v1${path}`, init), onEvent);
}
