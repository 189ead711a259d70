import { AsyncLocalStorage } from "node:async_hooks";
import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../definition/limits";
import type { RecordedFetch } from "../../definition/saved-test";
import { isTextual, readSome } from "../../handlers/http/answer";
import { expand, type Placeholders } from "../../testing/placeholders";
import { describeRequest } from "../../testing/replay";

/** About the connection, caching or the browser, or a credential. */
const DROPPED_HEADER =
  /^(set-cookie|authorization|date|server|via|vary|age|expires|connection|keep-alive|alt-svc|transfer-encoding|cache-control|content-(length|encoding|security-policy)|strict-transport-security|referrer-policy|retry-after|access-control-.*|cf-.*|x-(frame-options|xss-protection|content-type-options|powered-by))$/;

const TOKEN_HEADER = /auth|secret|session|api-?key|csrf/;
const TOKEN_FIELD = /"(?:access|refresh|id)_token"\s*:\s*"([^"\\]{8,})"/g;
const MOST_TOKENS = 100;
const LAST_BYTES_MS = 2_000;

/** Records a playground run's `fetch` exchanges whole, so that it can be saved as a test. */
export class FetchRecorder {
  readonly #call = new AsyncLocalStorage<Promise<RecordedFetch | undefined>[]>();
  readonly #done = new Map<string, string>();
  readonly #placeholders: Placeholders;
  /** That an API has handed out. No variable holds them, and a later call may still send one. */
  #tokens: string[] = [];

  constructor(placeholders: Placeholders) {
    this.#placeholders = placeholders;
    const real = fetch;
    globalThis.fetch = async (input, init) => {
      const exchanges = this.#call.getStore();
      if (!exchanges) return real(input, init);
      const request = await describeRequest(input, init);
      const response = await real(input, init);
      exchanges.push(this.#record(request, response.clone()).catch(() => undefined));
      return response;
    };
  }

  async around<T>(key: string, run: () => Promise<T>): Promise<T> {
    const exchanges: Promise<RecordedFetch | undefined>[] = [];
    try {
      return await this.#call.run(exchanges, run);
    } finally {
      // An answer that is too large, or that never ends, leaves the call with no recording.
      const all =
        exchanges.length === 0 ? [] : await Promise.race([Promise.all(exchanges), sleep(LAST_BYTES_MS, [undefined])]);
      const forms = this.#tokens.flatMap((token) => [token, encodeURIComponent(token)]);
      const json = forms.reduce((text, form) => text.replaceAll(form, "dummy-token"), JSON.stringify(all));
      if (all.every(Boolean) && json.length <= limits.recordingText) this.#done.set(key, json);
    }
  }

  /** A list of RecordedFetch, as JSON. */
  take(key: string): string | undefined {
    const json = this.#done.get(key);
    this.#done.delete(key);
    return json;
  }

  async #record(
    { method, ...request }: Omit<RecordedFetch, "response">,
    response: Response,
  ): Promise<RecordedFetch | undefined> {
    const { bytes, cut } = await readSome(response.body, limits.recordingText);
    if (cut) return undefined;
    const text = bytes.toString();
    const isText = isTextual(response.headers.get("content-type")?.toLowerCase() ?? "") && !text.includes("\uFFFD");
    const headers = [...response.headers].filter(([name]) => !DROPPED_HEADER.test(name));
    const answer = (value: string): string => this.#placeholders.insert(value, "answer");
    const minted = [
      ...Array.from(text.matchAll(TOKEN_FIELD), ([, token]) => token as string),
      ...headers.flatMap(([name, value]) => (TOKEN_HEADER.test(name) && /^[^"\\]{8,}$/.test(value) ? [value] : [])),
    ];
    this.#tokens = [...new Set([...minted, ...this.#tokens])].slice(0, MOST_TOKENS);
    // Base64 cannot hold a placeholder, so a value in it becomes its stand-in at once.
    const binary = (): string =>
      Buffer.from(expand(answer(bytes.toString("latin1")), this.#placeholders.standIns()), "latin1").toString("base64");
    return {
      method,
      url: this.#placeholders.insert(request.url, "request"),
      body: this.#placeholders.insert(request.body, "request"),
      response: {
        status: response.status,
        headers: Object.fromEntries(
          headers.map(([name, value]) => [name, name === "content-type" ? value : answer(value)]),
        ),
        ...(isText ? { body: answer(text) } : { base64: binary() }),
      },
    };
  }
}
