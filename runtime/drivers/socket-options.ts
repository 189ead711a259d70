import type { DatabaseAddress } from "../definition/database-url";

interface SocketOptions extends Pick<DatabaseAddress, "port" | "user" | "database"> {
  host: string;
  ssl: { rejectUnauthorized: boolean } | undefined;
}

/** The settings that both drivers spell alike. */
export function socketOptions({ hostname, port, user, database, tls }: DatabaseAddress): SocketOptions {
  const ssl = tls === "off" ? undefined : { rejectUnauthorized: tls === "verify" };
  return { host: hostname.replace(/^\[|\]$/g, ""), port, user, database, ssl };
}
