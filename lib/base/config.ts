import { isIP } from "node:net";
import { homedir, totalmem } from "node:os";
import { join, resolve } from "node:path";
import proxyAddr from "proxy-addr";
import { isPostgres } from "./database-location";
import { StudioError } from "./errors";

export interface SandboxLimits {
  memoryBytes: number;
  totalMemoryBytes: number;
  running: number;
  idleMs: number;
  useBubblewrap: boolean;
}

export interface OidcConfig {
  issuer: string;
  clientId: string;
  clientSecret: string;
}

export interface Config {
  port: number;
  host: string;
  /** Unset, the address follows from `host` and the port that was bound. */
  url: string | undefined;
  trustsProxy: (address: string, hop: number) => boolean;
  dataDir: string;
  /** Unset, the database is a SQLite file in the data folder. */
  databaseUrl: string | undefined;
  secretKey: string | undefined;
  adminToken: string | undefined;
  metricsToken: string | undefined;
  oidc: OidcConfig | undefined;
  /** Off, OAuth clients are not offered a metadata URL, and register instead. */
  readsClientMetadata: boolean;
  logLevel: string;
  sandbox: SandboxLimits;
}

export type Flags = Partial<Record<"port" | "host" | "url" | "trustProxy" | "dataDir", string>>;

const MiB = 1024 * 1024;
const refuse = (message: string): StudioError => new StudioError("invalid", message);

function wholeNumber(name: string, text: string, least: number, most: number): number {
  const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  if (value >= least && value <= most) return value;
  throw refuse(`${name} must be a whole number from ${least} to ${most}, not "${text}".`);
}

function publicUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw refuse(`MORTISE_URL must be an address with no path, such as https://mortise.example.com, not "${text}".`);
}

/** The message does not repeat it, since it holds a password. */
function databaseUrl(text: string | undefined): string | undefined {
  if (!text || (isPostgres(text) && URL.canParse(text) && !text.includes("#"))) return text || undefined;
  throw refuse(
    "MORTISE_DATABASE_URL must be postgres://user:password@host:port/database, with any / ? or # in the password percent-encoded.",
  );
}

function longSecret(name: string, value: string | undefined): string | undefined {
  if (value && value.length < 32) throw refuse(`${name} must have 32 characters or more; try: openssl rand -hex 32`);
  return value || undefined;
}

function oneOf(name: string, text: string, choices: string[]): string {
  const choice = text.trim().toLowerCase();
  if (choices.includes(choice)) return choice;
  throw refuse(`${name} must be ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}, not "${text}".`);
}

function trustedProxies(text: string): Config["trustsProxy"] {
  try {
    return proxyAddr.compile(text.split(/[\s,]+/).filter(Boolean));
  } catch {
    throw refuse(`MORTISE_TRUST_PROXY must be a list of IP addresses or ranges, not "${text}".`);
  }
}

/** Half a set-up stops the start, since running without single sign-on would turn passwords on and let leavers back in. */
function oidcConfig(env: NodeJS.ProcessEnv): OidcConfig | undefined {
  const names = ["ISSUER", "CLIENT_ID", "CLIENT_SECRET"].map((name) => `MORTISE_OIDC_${name}`);
  const missing = names.filter((name) => !env[name]?.trim());
  if (missing.length === names.length) return undefined;
  if (missing.length > 0) throw refuse(`Single sign-on also needs ${missing.join(" and ")}.`);
  const [issuer, clientId, clientSecret] = names.map((name) => env[name]?.trim()) as [string, string, string];
  const isSafe = /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(issuer);
  if (!isSafe || !URL.canParse(issuer))
    throw refuse(`MORTISE_OIDC_ISSUER must be an HTTPS address, such as https://accounts.google.com, not "${issuer}".`);
  return { issuer: issuer.replace(/(\/\.well-known\/openid-configuration)?\/*$/, ""), clientId, clientSecret };
}

/** A flag wins over its variable. An empty variable counts as unset. */
export function readConfig(flags: Flags, env: NodeJS.ProcessEnv): Config {
  const number = (name: string, fallback: number, least: number): number =>
    wholeNumber(name, env[name] || String(fallback), least, 1_000_000);
  const isOn = (name: string): boolean => oneOf(name, env[name] || "on", ["on", "off"]) === "on";
  const url = flags.url || env.MORTISE_URL;
  const dataDir = flags.dataDir || env.MORTISE_DATA_DIR || "~/.mortise";
  return {
    port: wholeNumber("The port", flags.port || env.PORT || "3000", 0, 65_535),
    host: flags.host || env.MORTISE_HOST || "127.0.0.1",
    url: url ? publicUrl(url) : undefined,
    trustsProxy: trustedProxies(flags.trustProxy || env.MORTISE_TRUST_PROXY || ""),
    // No shell expands a ~ that comes from a service file.
    dataDir: /^~(\/|$)/.test(dataDir) ? join(homedir(), dataDir.slice(1)) : resolve(dataDir),
    databaseUrl: databaseUrl(env.MORTISE_DATABASE_URL?.trim()),
    secretKey: longSecret("MORTISE_SECRET_KEY", env.MORTISE_SECRET_KEY),
    adminToken: longSecret("MORTISE_ADMIN_TOKEN", env.MORTISE_ADMIN_TOKEN),
    metricsToken: longSecret("MORTISE_METRICS_TOKEN", env.MORTISE_METRICS_TOKEN),
    oidc: oidcConfig(env),
    readsClientMetadata: isOn("MORTISE_CLIENT_METADATA"),
    logLevel: oneOf("MORTISE_LOG_LEVEL", env.MORTISE_LOG_LEVEL || "warn", ["error", "warn", "info"]),
    sandbox: {
      memoryBytes: number("MORTISE_SANDBOX_MEMORY_MB", 512, 128) * MiB,
      totalMemoryBytes: Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) / 2,
      running: number("MORTISE_MAX_SANDBOXES", 100, 1),
      idleMs: number("MORTISE_SANDBOX_IDLE_SECONDS", 300, 1) * 1000,
      useBubblewrap: isOn("MORTISE_BUBBLEWRAP"),
    },
  };
}

export function defaultUrl(host: string, port: number): string {
  if (host === "0.0.0.0" || host === "::") return new URL(`http://localhost:${port}`).origin;
  return new URL(`http://${isIP(host) === 6 ? `[${host}]` : host}:${port}`).origin;
}
