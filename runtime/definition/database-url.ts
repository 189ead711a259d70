import { InputError } from "./text";

export type Dialect = "postgres" | "mysql";

export interface DatabaseAddress {
  dialect: Dialect;
  /** An IPv6 address is in brackets. */
  hostname: string;
  port: number;
  user: string;
  password: string;
  database: string;
  /** As in both databases' own clients: `prefer` is the default, and only `verify` checks the certificate. */
  tls: "off" | "prefer" | "encrypt" | "verify";
  /** PostgreSQL's start-up options, which some providers route by. */
  options: string | undefined;
}

const EXAMPLE = "postgres://user:password@host:5432/database";

export function dialectOf(url: string): Dialect | undefined {
  if (/^\s*postgres(ql)?:\/\//i.test(url)) return "postgres";
  return /^\s*(mysql|mariadb):\/\//i.test(url) ? "mysql" : undefined;
}

function tlsOf(params: URLSearchParams): DatabaseAddress["tls"] {
  const file = ["sslrootcert", "sslcert", "sslkey"].find((key) => params.has(key) && params.get(key) !== "system");
  if (file) throw new InputError(`The database URL names a file in ${file}, and files cannot be read. Take it out.`);
  const mode = ["sslmode", "ssl-mode", "sslaccept", "ssl"].map((key) => params.get(key)).find(Boolean) ?? "prefer";
  if (/^(disabled?|false|0)$/i.test(mode)) return "off";
  // These ask for the check whatever mode stands beside them.
  if (params.has("sslrootcert") || params.get("sslaccept") === "strict") return "verify";
  if (/"rejectUnauthorized": *true/.test(params.get("ssl") ?? "")) return "verify";
  if (/^(prefer(red)?|allow)$/i.test(mode)) return "prefer";
  return /^(required?|no-verify|accept_invalid_certs)$|"rejectUnauthorized": *false/i.test(mode) ? "encrypt" : "verify";
}

/** Throws an InputError, whose message holds nothing of the URL. */
export function parseDatabaseUrl(text: string): DatabaseAddress {
  const dialect = dialectOf(text);
  if (!dialect) throw new InputError(`A database URL starts with postgres:// or mysql://, as in ${EXAMPLE}.`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An @ that comes after the host belongs to a password that was cut short.
  if (!url?.hostname || `${url.pathname}${url.hash}`.includes("@") || /%(?![\da-f]{2})/i.test(url.href)) {
    throw new InputError(
      `The database URL must look like ${EXAMPLE}. In a password, write % as %25, / as %2F, ? as %3F and # as %23.`,
    );
  }
  const { searchParams: params } = url;
  return {
    dialect,
    hostname: url.hostname.toLowerCase(),
    port: Number(url.port) || (dialect === "postgres" ? 5432 : 3306),
    user: decodeURIComponent(url.username) || (params.get("user") ?? ""),
    password: decodeURIComponent(url.password) || (params.get("password") ?? ""),
    database: decodeURIComponent(url.pathname.slice(1)),
    tls: tlsOf(params),
    options: params.get("options") ?? undefined,
  };
}
