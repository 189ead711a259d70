import type { HttpRequest } from "../../definition/authoring";
import { own } from "../../definition/json";
import { createMask, type Mask } from "../../definition/mask";
import type { TemplateScope } from "../../definition/template";
import type { Api, Definition, HttpHandler } from "../../definition/types";
import { readAnswer } from "./answer";
import { buildRequest, filledParts, type RequestParts } from "./request";
import { send } from "./send";
import { SignIn } from "./sign-in";
import { baseUrl, resolveUrl } from "./url";
import { prune } from "./values";

/** Runs a definition's `http` handlers, and the requests that code makes with `ctx.http`. */
export class Upstream {
  readonly #apis: Definition["apis"];
  readonly #mask: Mask;
  readonly #signIn = new SignIn();

  constructor(apis: Definition["apis"], mask: Mask) {
    this.#apis = apis;
    this.#mask = mask;
  }

  async run(handler: HttpHandler, scope: TemplateScope, signal: AbortSignal): Promise<unknown> {
    const api = this.#api(handler.api);
    return this.#exchange(filledParts(handler, api, scope), api, scope, signal);
  }

  /** Its strings are plain text, not templates. */
  async request(given: HttpRequest, env: TemplateScope["env"], signal: AbortSignal): Promise<unknown> {
    const [api, scope] = [this.#api(given.api), { args: {}, env }];
    const [query, headers, body] = [given.query, given.headers, given.body].map((part) => prune(part));
    const url = resolveUrl(given.url, baseUrl(api?.baseUrl, scope));
    return this.#exchange({ ...given, method: given.method ?? "GET", url, query, headers, body }, api, scope, signal);
  }

  #api(name: string | undefined): Api | undefined {
    const api = name === undefined ? undefined : own(this.#apis, name);
    if (name !== undefined && !api) throw new Error(`This server has no API named "${name}".`);
    return api;
  }

  async #exchange(
    parts: RequestParts,
    api: Api | undefined,
    scope: TemplateScope,
    signal: AbortSignal,
    isRetry = false,
  ): Promise<unknown> {
    const request = buildRequest(parts, api, scope);
    const token = await this.#signIn.apply(request, api?.auth, scope.env);
    const response = await send(request, signal);
    // A token can be revoked before it expires. The API refused the request, so sending it again repeats nothing.
    if (response.status === 401 && token !== undefined && !isRetry) {
      void response.body?.cancel().catch(() => {});
      this.#signIn.forget(api?.auth);
      return this.#exchange(parts, api, scope, signal, true);
    }
    const maskToken = createMask(token === undefined ? [] : [token]);
    return readAnswer(response, parts, (text) => maskToken(this.#mask(text)));
  }
}
