// What a statement is told about its caller: parameters such as :caller.email, and the settings of `session`.

import type { JsonObject } from "../../definition/json";
import { allParameterNames } from "../../definition/sql";
import { callerFieldOf, compiled, type TemplateScope } from "../../definition/template";
import { CallFailure } from "../../server/failure";
import { asText } from "../http/values";

export type Settings = [name: string, value: string][];

export const MIXED_CONNECTION =
  "A statement that the model writes could change the settings that row-level security relies on, so one connection cannot have both queryFrom and session.";

/** The caller's values replace any arguments of the same names. */
export function withCaller(query: string, { args, caller }: TemplateScope): JsonObject {
  if (!query.includes(":caller.")) return args;
  const values = allParameterNames(query).flatMap((name) => {
    const field = callerFieldOf(name);
    return field ? [[name, caller?.(field)]] : [];
  });
  return { ...args, ...Object.fromEntries(values) };
}

function setting(name: string, value: unknown): Settings[number] {
  // An empty setting could match the wrong rows.
  if (value === undefined || value === null) throw new CallFailure("error", `The setting ${name} has no value.`);
  return [name, asText(value)];
}

export const renderSession = (session: Record<string, string> = {}, scope: TemplateScope): Settings =>
  Object.entries(session).map(([name, template]) => setting(name, compiled(template).value(scope)));

/** What code gives is plain, since it may hold an argument. Only one of the caller's placeholders, alone, is filled in. */
export const plainSession = (session: JsonObject = {}, scope: TemplateScope): Settings =>
  Object.entries(session).map(([name, value]) => {
    const field = typeof value === "string" && callerFieldOf(/^\{\{@(.*)\}\}$/.exec(value)?.[1] ?? "");
    return setting(name, field ? scope.caller?.(field) : value);
  });
