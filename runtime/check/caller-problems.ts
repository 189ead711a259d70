import { pointer } from "../definition/json";
import { apiSignedInBy, asBearer } from "../definition/locks";
import { type Definition, givenOAuth, type Item, isDiscovered, servedItems } from "../definition/types";
import { MIXED_CONNECTION } from "../handlers/sql/as-caller";
import { mentionsInTemplate } from "../references/in-templates";
import type { Problem } from "./problem";

const error = (path: string, message: string): Problem => ({ severity: "error", path, message });

const hasSession = ({ handler }: Item, connection: string): boolean =>
  handler.type === "sql" && handler.connection === connection && Object.keys(handler.session ?? {}).length > 0;

/** Paths are within the item. */
export function* sessionProblems({ handler }: Item, definition: Definition): Generator<Problem> {
  if (handler.type !== "sql") return;
  if (definition.env?.some(({ name, personal }) => personal && name === handler.connection))
    yield error("/handler/connection", "A database's URL cannot be personal. Use session settings or :caller.email.");
  const other =
    handler.queryFrom !== undefined && servedItems(definition).find(({ item }) => hasSession(item, handler.connection));
  if (other)
    yield error(
      "/handler/queryFrom",
      `${other.item.name} has session settings on ${handler.connection}. ${MIXED_CONNECTION}`,
    );
}

export function* personalProblems({ env = [], apis = {} }: Definition): Generator<Problem> {
  const isPersonal = (wanted: string): boolean => env.some(({ name, personal }) => personal && name === wanted);
  for (const [index, { name, personal }] of env.entries()) {
    const [oauth, path] = [givenOAuth(personal), pointer("env", index, "personal", "oauth")];
    if (oauth?.clientId.trim() === "")
      yield error(
        `${path}/clientId`,
        `${name} needs the client id of an OAuth application that you register at ${new URL(oauth.authorizeUrl).host}.`,
      );
    if (isDiscovered(personal) && !apiSignedInBy(apis, name))
      yield error(path, `${name} finds its sign-in at an MCP server, and no API has it as its bearer token.`);
    const secret = oauth?.clientSecret;
    if (secret !== undefined && (isPersonal(secret) || !env.some((each) => each.name === secret)))
      yield error(
        `${path}/clientSecret`,
        `${name} names ${secret} as its client secret, and the server has no such shared secret.`,
      );
  }
  for (const [name, { auth }] of Object.entries(apis)) {
    const [path, value] = [
      pointer("apis", name, "auth"),
      env.map((each) => each.personal?.oauth && asBearer(auth, each.name)).find(Boolean),
    ];
    const message = `API ${name}: Its sign-in sends an access token with no "Bearer " before it.`;
    if (value)
      yield {
        severity: "warning",
        path,
        message,
        fix: { label: "Send it as a bearer token", changes: [{ path, value }] },
      };
    const text =
      auth?.type === "clientCredentials"
        ? Object.values(auth)
            .map((value) => JSON.stringify(value))
            .join()
        : "";
    if (
      /\{\{[^{}]*@caller/.test(text) ||
      [...mentionsInTemplate(text)].some((each) => each.kind === "variable" && isPersonal(each.name))
    )
      yield error(
        path,
        `API ${name}: All callers share a client credentials sign-in, so it cannot use the caller or a personal variable.`,
      );
  }
}
