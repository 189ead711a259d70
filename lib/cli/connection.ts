import { type ErrorCode, isStudioError, StudioError } from "@/lib/base/errors";

export interface ConnectionFlags {
  url?: string;
  token?: string;
}

const PATIENCE_MS = 5 * 60_000;

/** A running studio's API. */
export class Connection {
  readonly #url: string;
  readonly #token: string;

  constructor({ url, token }: ConnectionFlags) {
    const { MORTISE_URL, MORTISE_TOKEN, MORTISE_ADMIN_TOKEN } = process.env;
    this.#url = (url || MORTISE_URL || "http://127.0.0.1:3000").replace(/\/+$/, "");
    this.#token = (token || MORTISE_TOKEN || MORTISE_ADMIN_TOKEN || "").trim();
    if (!/^https?:\/\//.test(this.#url))
      throw new StudioError(
        "invalid",
        `The studio's address must start with http:// or https://, and is ${this.#url}.`,
      );
    if (!this.#token)
      throw new StudioError(
        "unauthenticated",
        "Set MORTISE_TOKEN to an API token, such as the studio's MORTISE_ADMIN_TOKEN.",
      );
  }

  /** Reads what may not be there. */
  find(path: string): Promise<Response | undefined> {
    return this.request("GET", path).catch((error) => {
      if (!isStudioError(error) || error.code !== "not_found") throw error;
      return undefined;
    });
  }

  /** Rejects with the studio's own refusal. */
  async request(
    method: string,
    path: string,
    body?: unknown,
    headers?: Record<string, string>,
    patienceMs = PATIENCE_MS,
  ): Promise<Response> {
    const response = await fetch(`${this.#url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal: Number.isFinite(patienceMs) ? AbortSignal.timeout(patienceMs) : undefined,
    }).catch(({ cause, name }: Error) => {
      const reason = cause instanceof Error ? cause.message || (cause as NodeJS.ErrnoException).code : name;
      throw new StudioError(
        "unavailable",
        `No studio answers at ${this.#url} (${reason}). Check --url or MORTISE_URL.`,
      );
    });
    if (response.ok && !response.headers.get("content-type")?.startsWith("text/")) return response;
    const { error } = await response.json().catch(() => ({}));
    if (typeof error?.message === "string") throw new StudioError(error.code as ErrorCode, error.message, error.issues);
    throw new StudioError(
      "unavailable",
      `${this.#url} answered ${response.status}, and not as a Mortise studio would.`,
    );
  }
}

export const serverPath = (name: string): string => `/servers/${encodeURIComponent(name)}`;

/** The part of a draft's ETag that stays the same for as long as its server exists. */
export const serverIdOf = ({ headers }: Response): string | undefined => /"(\w+)-/.exec(headers.get("etag") ?? "")?.[1];
