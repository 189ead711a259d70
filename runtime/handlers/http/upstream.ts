import type { HttpPaging, HttpRequest, HttpResponse, Page } from "../../definition/authoring";
import { isObject, isSameJson, own } from "../../definition/json";
import { createMask, type Mask } from "../../definition/mask";
import type { TemplateScope } from "../../definition/template";
import type { Api, Definition, HttpHandler } from "../../definition/types";
import type { HandlerContext } from "../../server/context";
import type { Cursors } from "../../server/cursors";
import { CallFailure } from "../../server/failure";
import type { PageAt } from "../kind";
import { headersOf, readAnswer, readBody } from "./answer";
import { changeQuery, type QueryChange } from "./link-paging";
import { firstPosition, nextPosition, type Position, partsAt } from "./paging";
import { buildRequest, filledParts, keyInQuery, plainParts, type RequestParts } from "./request";
import { send } from "./send";
import { SignIn } from "./sign-in";
import { baseUrl, requestUrl } from "./url";
import { type Job, type JobAnswer, waitForJob, withQueryValues } from "./wait-until";

/** A request with all that it needs to be sent. */
interface Prepared {
  parts: RequestParts;
  api: Api | undefined;
  scope: TemplateScope;
  signal: AbortSignal;
}

type Fields = Pick<RequestParts, "query" | "body">;

type CodeRequest = HttpRequest & { paging?: HttpPaging; cursor?: string };

/** Runs a definition's `http` handlers, and the requests that code makes with `ctx.http`. */
export class Upstream {
  readonly #apis: Definition["apis"];
  readonly #mask: Mask;
  readonly #cursors: Cursors;
  readonly #signIn = new SignIn();
  readonly #isReplayed: boolean;

  constructor(apis: Definition["apis"], mask: Mask, cursors: Cursors, isReplayed = false) {
    this.#isReplayed = isReplayed;
    this.#apis = apis;
    this.#mask = mask;
    this.#cursors = cursors;
  }

  run(handler: HttpHandler, scope: TemplateScope, signal: AbortSignal): Promise<unknown> {
    return this.#value(this.#ofHandler(handler, scope, signal));
  }

  page(handler: HttpHandler, scope: TemplateScope, signal: AbortSignal, position: unknown): Promise<PageAt> {
    return this.#page(this.#ofHandler(handler, scope, signal), handler.paging as HttpPaging, position as Position);
  }

  /** Runs a handler that has `waitUntil`. */
  waitFor(handler: HttpHandler, scope: TemplateScope, context: HandlerContext): Promise<unknown> {
    return waitForJob(this.#job(handler, scope, context.signal), handler, context);
  }

  #job(handler: HttpHandler, scope: TemplateScope, signal: AbortSignal): Job {
    const { api, headers, cookies, styles, select, errorWhen, exactNumbers, waitUntil } = handler;
    const asking = {
      type: "http",
      method: "GET",
      api,
      headers,
      cookies,
      styles,
      select,
      errorWhen,
      exactNumbers,
    } as const;
    const answerTo = async (prepared: Prepared): Promise<JobAnswer> => {
      const [{ response, mask }, { url }] = [await this.#send(prepared), prepared.parts];
      const location = URL.parse(response.headers.get("location") ?? "", url);
      // Any other host would be sent the API's sign-in.
      const isOwn = response.headers.has("location") && location?.origin === url.origin;
      return { ...(await readAnswer(response, prepared.parts, mask, true)), ...(isOwn && { location: location.href }) };
    };
    return {
      isReplayed: this.#isReplayed,
      start: () => answerTo(this.#ofHandler(handler, scope, signal)),
      ask: async ({ location, path }) => {
        const prepared = this.#ofHandler({ ...asking, url: handler.url, path: handler.path }, scope, signal);
        const values = { path: { ...path, ...prepared.parts.path }, styles };
        const url = location
          ? new URL(location)
          : requestUrl(withQueryValues(waitUntil?.url as string, path), prepared.api?.baseUrl, scope, values);
        return answerTo({ ...prepared, parts: { ...prepared.parts, url } });
      },
    };
  }

  async request(given: CodeRequest, scope: TemplateScope, signal: AbortSignal): Promise<unknown> {
    const [prepared, { paging, cursor }] = [this.#ofCode(given, scope, signal), given];
    if (!paging) return this.#value(prepared);
    const subject = `${prepared.parts.method} ${prepared.parts.url}`;
    // The position is where a tool's cursor has it, so that a test which was saved before Convert to code still runs.
    const [, position, fields = { query: prepared.parts.query, body: prepared.parts.body }] = cursor
      ? this.#cursors.open<[unknown, Position, Fields?]>(subject, cursor)
      : [];
    // As a tool's does, this cursor remembers what was asked for, and what is given again must be the same.
    for (const place of ["query", "body"] as const) {
      const [now, before] = [prepared.parts[place], fields[place]];
      if (now !== undefined && !isSameJson(before, isObject(now) && isObject(before) ? { ...before, ...now } : now))
        throw new CallFailure(
          "invalid_arguments",
          "This cursor is from a call with other arguments. Send the same, or leave it out.",
        );
    }
    const { result, next } = await this.#page(
      { ...prepared, parts: { ...prepared.parts, ...fields } },
      paging,
      position,
    );
    const nextCursor = next === undefined ? undefined : this.#cursors.seal(subject, [{}, next, fields]);
    return { result, ...(nextCursor && { nextCursor }) } satisfies Page<unknown>;
  }

  async response(given: HttpRequest, scope: TemplateScope, signal: AbortSignal): Promise<HttpResponse<unknown>> {
    const prepared = this.#ofCode(given, scope, signal);
    const { response } = await this.#send(prepared);
    const { status, ok } = response;
    return { status, ok, headers: headersOf(response), body: await readBody(response, prepared.parts) };
  }

  address(name: string, scope: TemplateScope): URL {
    return baseUrl(this.#api(name)?.baseUrl, scope) as URL;
  }

  /** Sends a request that a library has made, with an API's headers and sign-in. It follows no redirect. */
  async sendAsItIs(
    name: string,
    scope: TemplateScope,
    url: URL,
    init: RequestInit,
    added?: Headers,
  ): Promise<Response> {
    const api = this.#api(name);
    for (let isRetry = false; ; isRetry = true) {
      const request = buildRequest({ method: "GET", url, ownHeaders: [] }, api, scope);
      for (const given of [added, init.headers instanceof Headers ? init.headers : new Headers(init.headers)])
        given?.forEach((value, key) => void request.headers.set(key, value));
      const token = await this.#signIn.apply(request, api?.auth, scope);
      const response = await fetch(request.url, { ...init, headers: request.headers, redirect: "manual" });
      if (response.status !== 401 || token === undefined || isRetry) return response;
      void response.body?.cancel().catch(() => {});
      this.#signIn.forget(api?.auth);
    }
  }

  #ofHandler(handler: HttpHandler, scope: TemplateScope, signal: AbortSignal): Prepared {
    const api = this.#api(handler.api);
    return { parts: filledParts(handler, api, scope), api, scope, signal };
  }

  #ofCode(given: HttpRequest, scope: TemplateScope, signal: AbortSignal): Prepared {
    const api = this.#api(given.api);
    return { parts: plainParts(given, api, scope), api, scope, signal };
  }

  #api(name: string | undefined): Api | undefined {
    const api = name === undefined ? undefined : own(this.#apis, name);
    if (name !== undefined && !api) throw new Error(`This server has no API named "${name}".`);
    return api;
  }

  async #value(prepared: Prepared): Promise<unknown> {
    const { response, mask } = await this.#send(prepared);
    return (await readAnswer(response, prepared.parts, mask)).value;
  }

  async #page(prepared: Prepared, paging: HttpPaging, given: Position | undefined): Promise<PageAt> {
    const { api, scope } = prepared;
    const position = given ?? firstPosition(prepared.parts, paging);
    const parts = partsAt(prepared.parts, paging, position);
    const { response, mask } = await this.#send({ ...prepared, parts }, position.link);
    const { value, json } = await readAnswer(response, parts, mask, paging.type !== "link" || Boolean(paging.next));
    // Without this, a page that was cut, or is not JSON at all, would pass for the last one.
    const needsJson = paging.type !== "link" || paging.next;
    if (value instanceof Blob || (needsJson && json === undefined && response.status !== 204))
      throw new CallFailure(
        "invalid_result",
        "Paging needs an answer that is JSON, and that is within the size limit.",
      );
    const first = buildRequest({ ...parts, body: undefined }, api, scope).url;
    const signInKeys = [
      ...keyInQuery(api),
      ...(baseUrl(api?.baseUrl, scope)?.searchParams.keys() ?? []),
      ...[...first.searchParams].flatMap(([key, text]) => (mask(text) === text ? [] : [key])),
    ];
    return { result: value, next: nextPosition(paging, position, { response, json, first, signInKeys }) };
  }

  /** The mask that it gives also hides the token that it signed in with. */
  async #send(prepared: Prepared, change?: QueryChange, isRetry = false): Promise<{ response: Response; mask: Mask }> {
    const { parts, api, scope, signal } = prepared;
    const request = buildRequest(parts, api, scope);
    if (change) changeQuery(request.url, change);
    const token = await this.#signIn.apply(request, api?.auth, scope, parts.ownHeaders);
    const response = await send(request, signal);
    // A token can be revoked before it expires. The API refused the request, so sending it again repeats nothing.
    if (response.status === 401 && token !== undefined && !isRetry) {
      void response.body?.cancel().catch(() => {});
      this.#signIn.forget(api?.auth);
      return this.#send(prepared, change, true);
    }
    const maskToken = createMask(token === undefined ? [] : [token]);
    return { response, mask: (text) => maskToken(this.#mask(text)) };
  }
}
