export interface AllowedHost {
  /** Lowercase, and in brackets if it is an IPv6 address. */
  hostname: string;
  /** Whether subdomains are included. */
  wildcard: boolean;
  ports: number[];
}

const ENTRY = /^(\*\.)?([a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])(?::(\d{1,5}))?$/;

export const HOST_HINT = "Write host, host:port or *.domain, with no scheme or path, such as api.example.com.";

/** Reads one entry of `allowedHosts`. What it returns holds no character that could end a command-line flag's value. */
export function parseAllowedHost(entry: string): AllowedHost | undefined {
  const match = entry.length > 260 ? null : ENTRY.exec(entry.toLowerCase());
  if (!match || !URL.canParse(`http://${match[2]}`)) return undefined;
  // URL spells an address as fetch will: 0x7f.1 becomes 127.0.0.1.
  const { hostname } = new URL(`http://${match[2]}`);
  const wildcard = match[1] !== undefined;
  if (wildcard && /^(\[|[\d.]+$)/.test(hostname)) return undefined;
  const ports = match[3] === undefined ? [80, 443] : [Number(match[3])];
  return ports.every((port) => port >= 1 && port <= 65_535) ? { hostname, wildcard, ports } : undefined;
}

/** Whether a URL is that of a live endpoint at one of these origins. */
export function isOwnEndpoint(url: string, origins: readonly string[]): boolean {
  const [, origin = ""] = /^(.*)\/mcp\/[a-z0-9-]+\/?(\?.*)?$/.exec(url) ?? [];
  return origins.includes(origin);
}
