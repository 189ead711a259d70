import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../definition/limits";
import type { RecordedFetch } from "../definition/saved-test";
import { readSome } from "../handlers/http/answer";
import { isTextual } from "../handlers/http/media-types";
import { expand, type Placeholders } from "../testing/placeholders";
import type { OutboundStep } from "./outbound";
import { describeRequest } from "./replay";

/** About the connection, caching or the browser, or a credential. */
const DROPPED_HEADER =
  /^(set-cookie|authorization|date|server|via|vary|age|expires|connection|keep-alive|alt-svc|transfer-encoding|cache-control|content-(length|encoding|security-policy)|strict-transport-security|referrer-policy|access-control-.*|cf-.*|x-(frame-options|xss-protection|content-type-options|powered-by))$/;

const TOKEN_HEADER = /auth|secret|session|api-?key|csrf/;
const TOKEN_FIELD = /"(?:access|refresh|id)_token"\s*:\s*"([^"\\]{8,})"/g;
const MOST_TOKENS = 100;
const LAST_BYTES_MS = 2_000;

export interface Recording {
  step: OutboundStep;
  /** Gives a list of RecordedFetch as JSON, or nothing if an answer was too large or never ended. */
  finish(): Promise<string | undefined>;
}

/** Records a playground run's `fetch` exchanges whole, so that it can be saved as a test. */
export class Recorder {
  readonly #placeholders: Placeholders;
  /** The tokens that an API has handed out. No variable holds them, and a later call may still send one. */
  #tokens: string[] = [];

  constructor(placeholders: Placeholders) {
    this.#placeholders = placeholders;
  }

  begin(): Recording {
    const exchanges: Promise<RecordedFetch | undefined>[] = [];
    return {
      step: async (input, init, next) => {
        const request = await describeRequest(input, init);
        const response = await next(input, init);
        exchanges.push(this.#record(request, response.clone()).catch(() => undefined));
        return response;
      },
      finish: async () => {
        const all =
          exchanges.length === 0 ? [] : await Promise.race([Promise.all(exchanges), sleep(LAST_BYTES_MS, [undefined])]);
        const forms = this.#tokens.flatMap((token) => [token, encodeURIComponent(token)]);
        const json = forms.reduce((text, form) => text.replaceAll(form, "dummy-token"), JSON.stringify(all));
        return all.every(Boolean) && json.length <= limits.recordingText ? json : undefined;
      },
    };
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
