import type { Person } from "@/lib/auth/auth";
import type { ServerRecord } from "@/lib/db/servers";
import { isStudioError, StudioError } from "@/lib/errors";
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
  const { status, code, message, issues } = isStudioError(thrown)
    ? thrown
    : new StudioError("internal", "Mortise failed. Its log has the details.");
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ error: { code, message, issues } }, { status, headers });
}

/** For routes that need no caller. Requests from other sites are still refused. */
export function openRoute<Params = object>(handler: Handler<RouteInput<Params>>): NextHandler<Params> {
  return async (request, context) => {
    const studio = currentStudio();
    let response: Response;
    try {
      const fault = studio.address.originFault(request.headers.get("origin"), request.headers.get("sec-fetch-site"));
      if (fault) throw new StudioError("forbidden", fault);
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

export function route<Params = object>(handler: Handler<RouteInput<Params> & { person: Person }>): NextHandler<Params> {
  return openRoute<Params>(async (input) => {
    const person = await input.studio.auth.identify(input.request.headers);
    if (!person)
      throw new StudioError("unauthenticated", "Sign in, or send a valid token as Authorization: Bearer <token>.");
    return handler({ ...input, person });
  });
}

/** For routes under /servers/{name}, which answer 404 when there is no such server. */
export function serverRoute<Params = object>(
  handler: Handler<RouteInput<Params> & { person: Person; server: ServerRecord }>,
): NextHandler<Params & { name: string }> {
  return route<Params & { name: string }>(async (input) =>
    handler({ ...input, server: await input.studio.servers.get(input.params.name) }),
  );
}
