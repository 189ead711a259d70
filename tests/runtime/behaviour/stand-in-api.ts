import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** An API on loopback. /v1/answer/{kind} gives a canned answer, /token an OAuth token, and any other path its own request. */
export async function standInApi() {
  const [counts, requests] = [new Map(), []];
  const count = (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key);
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ headers });
    const bytes = await buffer(request);
    const body = String(bytes);
    const send = (status, type, content, more) =>
      response.writeHead(status, { ...(type && { "content-type": type }), ...more }).end(content);
    const json = (value, status = 200, more = {}) => send(status, "application/json", JSON.stringify(value), more);
    const [, kind, mark] = /^\/v1\/answer\/(\w+)(.*)/.exec(url) ?? [];
    const query = new URL(url, "http://host").searchParams;
    const answers = {
      missing: () => json({ message: "No such ticket", sent: headers.authorization }, 404),
      empty: () => send(204),
      page: () => send(200, "text/html; charset=iso-8859-1", Buffer.from("<p>café</p>", "latin1")),
      image: () => send(200, "image/png", Buffer.from([1, 2, 3])),
      huge: () => send(200, "application/json", `["${"x".repeat(50_000_000)}"]`),
      digits: () =>
        send(200, "application/json", '{"id": 9007199254740993, "text": "9007199254740993 \\" 1", "small": 1.5}'),
      notOk: () => json({ ok: false, error: "channel_not_found" }),
      list: () => json({ ok: true, items: [{ id: 1, noise: "x" }, { id: 2 }] }),
      busy: () => (count(method + mark) < 3 ? json({}, 429, { "retry-after": "0" }) : json({ tries: 3 })),
      closed: () => json({ tries: count(mark) }, 503, { "retry-after": "3600" }),
      moved: () => send(302, undefined, "", { location: "/v1/echo" }),
      away: () => send(302, undefined, "", { location: `http://localhost:${server.address().port}/v1/echo` }),
      created: () => send(201, undefined, "", { location: "/v1/items/7" }),
      bytes: () => json({ type: headers["content-type"], base64: bytes.toString("base64") }),
      typed: () => send(200, query.get("type"), Buffer.from(query.get("base64"), "base64")),
      pages() {
        const page = Number(query.get("page") ?? 1);
        const link = `<http://elsewhere.invalid/proxy/pages?${new URLSearchParams({ ...Object.fromEntries(query), page: page + 1 })}>; rel="next"`;
        json([{ id: page, state: query.get("state"), owner: query.get("owner") }], 200, page < 3 ? { link } : {});
      },
      revoked: () => (count(mark) === 1 ? json({}, 401) : json({ headers })),
    };
    if (url === "/v1/token")
      return json({ access_token: `token-${count("token")}-${headers.authorization}-${body}`, expires_in: 3600 });
    return kind ? answers[kind]() : json({ method, url, headers, body });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return { host, requests, url: `http://${host}`, close: () => server.close().closeAllConnections() };
}
