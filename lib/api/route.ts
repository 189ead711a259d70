import { type Action, demand } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { explained } from "@/lib/db/faults";
import type { ServerRecord } from "@/lib/db/servers";
import { currentStudio } from "@/lib/studio/current";
import type { Studio } from "@/lib/studio/studio";

export interface RouteInput<Params> {
  request: Request;
  params: Params;
  studio: Studio;
}

/** A handler returns a Response, a value to send as JSON, or nothing for 204. */
type Handler<Input> = (input: Input) => Promise<unknown>;
type NextHandler<Params> = (request: Request, context: { params: Promise<Params> }) => Promise<Response>;

function errorResponse(thrown: unknown, studio: Studio): Response {
  if (!isStudioError(thrown)) studio.log.error({ err: thrown }, "An API request failed");
  const { status, code, message, issues, details } = explained(thrown);
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ error: { code, message, issues, ...details } }, { status, headers });
}

/** For routes that any site may reach: they use no cookie, or only send a browser on to a page. */
export function publicRoute<Params = object>(handler: Handler<RouteInput<Params>>): NextHandler<Params> {
  return async (request, context) => {
    const studio = currentStudio();
    let response: Response;
    try {
      const answer = await handler({ request, params: await context.params, studio });
      if (answer instanceof Response) response = answer;
      else response = answer === undefined ? new Response(null, { status: 204 }) : Response.json(answer);
    } catch (error) {
      response = errorResponse(error, studio);
    }
    response.headers.set("cache-control", "no-store");
    return response;
  };
}

/** A public route whose answers other sites' scripts may read, as an OAuth client in a browser must. */
export function corsRoute<Params = object>(handler: Handler<RouteInput<Params>>): NextHandler<Params> {
  const serve = publicRoute<Params>(async (input) => (input.request.method === "OPTIONS" ? undefined : handler(input)));
  return async (request, context) => {
    const response = await serve(request, context);
    response.headers.set("access-control-allow-origin", "*");
    response.headers.set("access-control-allow-headers", "authorization, content-type, mcp-protocol-version");
    return response;
  };
}

/** For routes that need no caller. Requests from other sites are still refused. */
export function openRoute<Params = object>(handler: Handler<RouteInput<Params>>): NextHandler<Params> {
  return publicRoute<Params>(async (input) => {
    const { headers } = input.request;
    const fault = input.studio.address.originFault(headers.get("origin"), headers.get("sec-fetch-site"));
    if (fault) throw new StudioError("forbidden", fault);
    return handler(input);
  });
}

interface Signed {
  person: Person;
}

/** Unless a route names its action, a GET reads and anything else edits. */
const actionOf = ({ method }: Request): Action => (method === "GET" || method === "HEAD" ? "read" : "edit");

export function route<Params = object>(
  handler: Handler<RouteInput<Params> & Signed>,
  action?: Action,
): NextHandler<Params> {
  return openRoute<Params>(async (input) => {
    const { request, studio } = input;
    const person = await studio.auth.identify(request.headers);
    if (!person)
      throw new StudioError("unauthenticated", "Sign in, or send a valid token as Authorization: Bearer <token>.");
    demand(person, action ?? actionOf(request));
    return handler({ ...input, person });
  });
}

/** For routes under /servers/{name}, which answer 404 when there is no such server. */
export function serverRoute<Params = object>(
  handler: Handler<RouteInput<Params> & Signed & { server: ServerRecord }>,
  action?: Action,
): NextHandler<Params & { name: string }> {
  return route<Params & { name: string }>(async (input) => {
    const server = await input.studio.servers.get(input.params.name);
    demand(input.person, action ?? actionOf(input.request), server);
    return handler({ ...input, server });
  }, action);
}
