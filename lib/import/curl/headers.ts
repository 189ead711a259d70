import type { JsonObject } from "@/runtime/definition/json";
import type { Auth } from "@/runtime/definition/types";
import { type CurlCommand, cut, type Pair, valuesOf } from "./command";
import { isCredential, looksRandom } from "./credentials";
import type { ToolBuilder } from "./tool-builder";

/** The browser's or the connection's own, which a server's request must not copy. */
const DROPPED = /^(connection|content-length|accept-encoding|sec-.*|dnt|te|upgrade-insecure-requests)$/i;
/** These would change the answer, so the author is told. */
const REFUSED = /^(host|if-none-match|if-modified-since|transfer-encoding|expect)$/i;

function pairOf([option, value]: Pair, warnings: string[]): Pair[] {
  if (option === "oauth2-bearer") return [["Authorization", `Bearer ${value}`]];
  if (option === "range") return [["Range", `bytes=${value}`]];
  if (option === "cookie" && !value.includes("=")) warnings.push(`The cookies in the file ${value} were left out.`);
  else if (/^(cookie|user-agent|referer)$/.test(option)) return value === "" ? [] : [[option, value]];
  if (option !== "header") return [];
  // "Name;" sends an empty header, and "Name:" sends none.
  if (/^[^:;]+;\s*$/.test(value)) return [[cut(value, ";")[0].trim(), ""]];
  const [name, text] = cut(value, ":").map((part) => part.trim()) as Pair;
  if (!value.includes(":") || REFUSED.test(name)) warnings.push(`The header ${name} was left out.`);
  if (text === "" && /^(accept|content-type)$/i.test(name))
    warnings.push(`A handler cannot leave the header ${name} out.`);
  const isBrowsers = DROPPED.test(name) || /^(priority: *u=|pragma: *no-cache)/i.test(value);
  return text === "" || REFUSED.test(name) || isBrowsers ? [] : [[name, text]];
}

export function headersOf({ options, warnings }: CurlCommand, builder: ToolBuilder): JsonObject {
  const grouped = new Map<string, Pair>();
  for (const [name, value] of options.flatMap((option) => pairOf(option, warnings))) {
    const key = name.toLowerCase();
    const [first = name, before] = grouped.get(key) ?? [];
    grouped.set(key, [first, before === undefined ? value : `${before}${key === "cookie" ? ";" : ","} ${value}`]);
  }
  const headers = [...grouped].map(([key, [name, value]]) => {
    if (key === "content-type") return [name, builder.literal(value)];
    const [, scheme, token] = (isCredential(name, value, "header") && /^([A-Za-z]\w* )(\S.*)$/.exec(value)) || [];
    if (!token) return [name, builder.value("header", name, value, "fixed")];
    return [name, `${scheme}${builder.value("header", key === "authorization" ? "token" : name, token, "secret")}`];
  });
  return Object.fromEntries(headers);
}

function decoded(text: string): string {
  return new URLSearchParams(`a=${text.replace(/[+&]/g, encodeURIComponent)}`).get("a") ?? "";
}

/** The sign-in of -u, or of a URL with a user in it. A secret is masked wherever it appears, so a plain word is not made one. */
export function basicAuth(command: CurlCommand, userInUrl: string, builder: ToolBuilder): Auth | undefined {
  const account = valuesOf(command, /^user$/).at(-1);
  const [user, password] = account === undefined ? (cut(userInUrl, ":").map(decoded) as Pair) : cut(account, ":");
  if (!user && !password) return undefined;
  if (account !== undefined && !account.includes(":"))
    command.warnings.push("curl would ask for a password. An empty one is sent.");
  // Many APIs take the key as the user's name, with no password or a stock one.
  const isStock = /^(|x|x-oauth-basic|api_?token|api)$/i.test(password);
  const isKey = isStock || (user.length >= 16 && looksRandom(user) && !user.includes("@"));
  return {
    type: "basic",
    username: builder.value("sign-in", "user", user, isKey ? "secret" : "fixed") as string,
    password: builder.value(
      "sign-in",
      isStock ? "second part" : "password",
      password,
      isStock ? "fixed" : "secret",
    ) as string,
  };
}
