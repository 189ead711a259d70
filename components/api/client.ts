import type { Issue } from "@/runtime/definition/json";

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
    super(message);
    this.status = status;
    this.code = code;
    this.issues = issues;
    this.details = details;
  }
}

/** Rejects with an ApiError unless the answer is a success. */
export async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new ApiError(0, { code: "offline", message: "The studio cannot be reached." });
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new ApiError(response.status, { message: `The studio answered ${response.status}.`, ...(body.error ?? body) });
}

export async function send<T>(
  method: string,
  url: string,
  body?: unknown,
  headers?: Record<string, string>,
): Promise<T> {
  const init = { method, body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
  const response = await request(url, init);
  return response.status === 204 ? (undefined as T) : response.json();
}

export function api<T = void>(
  method: string,
  path: string,
  body?: unknown,
  headers?: Record<string, string>,
): Promise<T> {
  return send<T>(method, `/api/v1${path}`, body, headers);
}
