import { randomBytes } from "node:crypto";
import { request } from "undici";
import { ADMIN_TOKEN } from "./studio";

export const uniqueName = () => `s-${randomBytes(6).toString("hex")}`;

/** A string or bytes are sent as they are, and anything else as JSON. It spares the web streams of `fetch`. */
export async function api({ url }, method, path, body, headers = {}) {
  const response = await request(`${url}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers },
    body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
  const bytes = Buffer.from(await response.body.arrayBuffer());
  const isJson = response.headers["content-type"]?.includes("application/json");
  return {
    status: response.statusCode,
    headers: new Headers(response.headers),
    bytes,
    text: String(bytes),
    body: isJson ? JSON.parse(bytes) : undefined,
  };
}

/** Saves a definition under a fresh name. `must` is `call` for steps that a test takes for granted. */
export async function createServer(studio, fields = {}) {
  const name = uniqueName();
  const call = (method, path, body, headers) => api(studio, method, `/servers/${name}${path}`, body, headers);
  const must = async (...request) => {
    const answer = await call(...request);
    if (answer.status >= 300) throw new Error(`${request[0]} ${request[1]}: ${answer.status} ${answer.text}`);
    return answer.body;
  };
  const save = (next) => must("PUT", "", { format: 1, ...next, name });
  await save(fields);
  const url = `${studio.url}/mcp/${name}`;
  return {
    name,
    url,
    call,
    must,
    save,
    draft: { url: `${url}/draft`, token: ADMIN_TOKEN },
    async publish() {
      await must("POST", "/versions", { force: true });
      const { id, key } = await must("POST", "/keys", { label: "test" });
      return { url, token: key, keyId: id };
    },
    lastCall: async () => (await must("GET", "/calls?limit=1")).calls[0],
    /** Without the warnings about descriptions, which most tests' tools would get. */
    problems: async () => (await must("GET", "/problems")).problems.filter(({ wording }) => !wording),
  };
}

/** A definition's tools and files, from `{name: source}`. A source without `export default` is a function's body. */
export function codeTools(sources) {
  const entries = Object.entries(sources).map(([name, value]) => [
    name,
    typeof value === "string" ? { source: value } : value,
  ]);
  return {
    tools: entries.map(([name, { source: _, ...fields }]) => ({
      name,
      ...fields,
      handler: { type: "code", file: `tools/${name}.ts` },
    })),
    files: Object.fromEntries(
      entries.map(([name, { source }]) => [
        `tools/${name}.ts`,
        source.includes("export default") ? source : `export default async (args, ctx) => { ${source} };`,
      ]),
    ),
  };
}
