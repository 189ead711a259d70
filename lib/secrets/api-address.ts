import type { StoredEnv } from "@/lib/settings/env-values";
import { resolveEnv } from "@/runtime/definition/env";
import { own } from "@/runtime/definition/json";
import type { Api, Definition } from "@/runtime/definition/types";

/** An API's base URL with its variables' values, as a sandbox gets them. No template is run. */
export function apiAddress(definition: Definition, api: Api | undefined, env: StoredEnv): URL | null {
  const { values } = resolveEnv(definition, (name) => env.get(name)?.value);
  const text = api?.baseUrl.replace(/\{\{\s*env\.(\w+)\s*\}\}/g, (all, name) => own(values, name) ?? all) ?? "";
  return /^\s*https?:/i.test(text) ? URL.parse(text) : null;
}
