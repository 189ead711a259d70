import { parseAllowedHost } from "@/runtime/definition/hosts";
import { listOf, objectOf, textOf } from "./values";

/** The host of an absolute web address, if it can be an allowed host. */
export function hostOf(url: string): string | undefined {
  const host = /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).host : "";
  return parseAllowedHost(host) ? host : undefined;
}

/** The first server, with its variables' defaults filled in. Without `base`, undefined if it is relative or there is none. */
export function serverUrl(servers: unknown, base?: string): string | undefined {
  const { url, variables } = objectOf(listOf(servers)[0]);
  const filled = textOf(url).replace(/\{([^{}]*)\}/g, (all, name) =>
    String(objectOf(objectOf(variables)[name]).default ?? all),
  );
  const whole = base && URL.canParse(filled, base) ? new URL(filled || "/", base).href : filled;
  return hostOf(whole) && !filled.includes("{") ? whole.replace(/\/+$/, "") : undefined;
}
