export interface SentCall {
  url: string;
  headers: [name: string, value: string][];
  body: string;
}

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The request for a POSIX shell. Its session is the browser's own, and a call needs none. */
export function curlCommand({ url, headers, body }: SentCall): string {
  const kept = headers.filter(
    ([name]) =>
      /^(accept|content-type|mortise-run-as)$/.test(name) || (name.startsWith("mcp-") && name !== "mcp-session-id"),
  );
  return [
    `curl ${quoted(url)}`,
    '-H "authorization: Bearer $MORTISE_TOKEN"',
    ...kept.map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
    `--data-raw ${quoted(body)}`,
  ].join(" \\\n  ");
}
