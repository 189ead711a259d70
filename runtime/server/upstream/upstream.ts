import { own } from "../../definition/json";
import { createMask, type Mask } from "../../definition/mask";
import type { TemplateScope } from "../../definition/template";
import type { Definition, HttpHandler } from "../../definition/types";
import { readAnswer } from "./answer";
import { buildRequest } from "./request";
import { send } from "./send";
import { SignIn } from "./sign-in";

/** Runs a definition's `http` handlers. */
export class Upstream {
  readonly #apis: Definition["apis"];
  readonly #mask: Mask;
  readonly #signIn = new SignIn();

  constructor(apis: Definition["apis"], mask: Mask) {
    this.#apis = apis;
    this.#mask = mask;
  }

  async run(handler: HttpHandler, scope: TemplateScope, signal: AbortSignal, isRetry = false): Promise<unknown> {
    const api = handler.api === undefined ? undefined : own(this.#apis, handler.api);
    const request = buildRequest(handler, api, scope);
    const token = await this.#signIn.apply(request, api?.auth, scope.env);
    const response = await send(request, signal);
    // A token can be revoked before it expires. The API refused the request, so sending it again repeats nothing.
    if (response.status === 401 && token !== undefined && !isRetry) {
      void response.body?.cancel().catch(() => {});
      this.#signIn.forget(api?.auth);
      return this.run(handler, scope, signal, true);
    }
    const maskToken = createMask(token === undefined ? [] : [token]);
    return readAnswer(response, handler, (text) => maskToken(this.#mask(text)));
  }
}
