import type { Caller } from "../definition/authoring";
import { CALLER_FIELDS, type CallerField } from "../definition/template";
import type { Exchange } from "./context";
import { CallFailure } from "./failure";

/** An export's one caller gets these from the environment. */
export const CALLER_VARIABLES = { email: "MCP_CALLER_EMAIL", groups: "MCP_CALLER_GROUPS" } as const;

export const describeCaller = ({ type }: Caller): string =>
  type === "key" ? "this call was made with a key" : "this caller has not signed in";

function lackOf(caller: Caller, field: Exclude<CallerField, "id">): string {
  if (caller.type === "user") return "yours is not verified. Ask an admin of the studio to confirm it";
  if (caller.type !== "local") return `${describeCaller(caller)}. Connect with OAuth, as a person`;
  return caller.id === "test" ? "this test has no caller" : `${CALLER_VARIABLES[field]} is not set in the environment`;
}

/** A value is never left out or sent empty, since that could widen what the call is given. */
export function callerValue(exchange: Exchange, field: CallerField, orEmpty = false): string | string[] {
  if (!CALLER_FIELDS.includes(field)) throw new TypeError('ctx.requireCaller takes "id", "email" or "groups".');
  const { caller } = exchange.info;
  const value = caller[field];
  if (value === undefined)
    throw new CallFailure(
      "unknown_caller",
      `This needs the caller's ${field}, and ${lackOf(caller, field as "email")}.`,
    );
  if (value.length === 0 && !orEmpty)
    throw new CallFailure("unknown_caller", "This needs the caller's groups, and the caller is in none.");
  exchange.isPersonal = true;
  return value;
}
