import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../definition/limits";
import type { RecordedFetch } from "../../definition/saved-test";
import { isTextual, readSome } from "../../server/upstream/answer";
import type { Placeholders } from "../../testing/placeholders";
import { describeRequest } from "../../testing/replay";
import { hideTokens } from "./fetch-capture";

/** About the connection, caching or the browser, or a credential. */
const DROPPED_HEADER =
  /^(set-cookie|authorization|date|server|via|vary|age|expires|connection|keep-alive|alt-svc|transfer-encoding|cache-control|content-(length|encoding|security-policy)|strict-transport-security|referrer-policy|retry-after|access-control-.*|cf-.*|x-(frame-options|xss-protection|content-type-options|powered-by))$/;

const LAST_BYTES_MS = 2_000;

/** Records a playground run's `fetch` exchanges whole, so that it can be saved as a test. */
export class FetchRecorder {
  readonly #call = new AsyncLocalStorage<Promise<RecordedFetch | undefined>[]>();
  readonly #done = new Map<string, string>();
  readonly #placeholders: Placeholders;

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
      const json = JSON.stringify(all);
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
    return {
      method,
      url: this.#placeholders.insert(request.url, "request"),
      body: this.#placeholders.insert(request.body, "request"),
      response: {
        status: response.status,
        headers: Object.fromEntries(
          headers.map(([name, value]) => [name, name === "content-type" ? value : answer(value)]),
        ),
        ...(isText ? { body: hideTokens(answer(text)) } : { base64: bytes.toString("base64") }),
      },
    };
  }
}
