import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, inject, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, textOf, toolReply } from "../support/clients";
import { loopbackServer } from "../support/loopback";
import { storedText } from "../support/studio";

const VALUE = "sk_live/0123+4567=89abcdef";

async function echo(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://a");
  const body = await buffer(request);
  const json = JSON.stringify({
    url: request.url,
    headers: request.headers,
    body: createHash("sha256").update(body).digest("hex"),
  });
  if (pathname === "/go")
    response.writeHead(Number(searchParams.get("status") ?? 302), { location: searchParams.get("to") }).end();
  else if (pathname === "/moved") response.writeHead(301, { location: request.url.replace("/moved", "/here") }).end();
  else if (pathname === "/gzip") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(json));
  else if (pathname === "/zstd") response.writeHead(200, { "content-encoding": "zstd" }).end(json);
  else
    response
      .writeHead(200, `Got ${request.headers.authorization}`, { "content-type": "application/json", "x-got": json })
      .end(json);
}

/** A server with two allowed hosts, whose TOKEN is locked to the first. `run` runs a function's body in its sandbox. */
async function locked({ respond = echo, place = {}, fields = {} } = {}) {
  const [home, other] = [await loopbackServer(respond), await loopbackServer(echo)];
  const { tools, files } = codeTools({
    run: `const { TOKEN } = ctx.env; const auth = { headers: { authorization: "Bearer " + TOKEN } };
      const [home, other] = ${JSON.stringify([home.url, other.url])};
      const json = async (...request) => (await fetch(...request)).json();
      return new (async () => {}).constructor("ctx", "TOKEN", "auth", "home", "other", "json", args.code)(ctx, TOKEN, auth, home, other, json);`,
  });
  const extra = typeof fields === "function" ? fields(home) : fields;
  const server = await createServer(inject("studio"), {
    env: [{ name: "TOKEN", secret: true }],
    allowedHosts: [home.host, other.host],
    files,
    ...extra,
    tools: [...tools, ...(extra.tools ?? [])],
  });
  const lock = { hosts: [home.url], ...place };
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/env/TOKEN", { value: `${VALUE}\n`, lock });
  const run = async (code) => {
    const { result } = await toolReply(server.draft, "run", { code });
    return result.structuredContent ?? textOf(result);
  };
  return { server, home, other, lock, run };
}

test("code has only a stand-in, and an upstream that echoes the value gives it away in no part of its answer", async () => {
  const { server, home, run } = await locked();
  const seen = await run(`console.log(TOKEN, process.env.TOKEN);
    const response = await fetch(home, { headers: { ...auth.headers, host: "other.example" } });
    return { TOKEN, env: process.env, status: response.statusText, headers: [...response.headers], body: await response.text(), gzip: await json(home + "/gzip", auth) };`);
  expect(home.requests.map(({ headers }) => [headers.authorization, headers.host])).toEqual(
    Array(2).fill([`Bearer ${VALUE}`, home.host]),
  );
  expect(seen).toMatchObject({
    TOKEN: expect.stringMatching(/^mortise-locked-TOKEN-/),
    status: "Got Bearer [secret]",
    gzip: { headers: { authorization: "Bearer [secret]" } },
  });
  const entry = await server.lastCall();
  expect(entry.requests[0]).toMatchObject({ url: home.url, response: { status: 200 } });
  expect(
    JSON.stringify([seen, entry, await server.must("GET", "/env")]) + (await storedText(inject("studio"))),
  ).not.toContain("0123+4567");
  expect(await run('return json(home + "/zstd", auth)')).toMatch(/content encoding that the studio cannot read/);
});

test("it goes to no other host and in no other place, and nothing is sent when that is tried", async () => {
  const { home, other, run } = await locked();
  for (const [code, words] of [
    ["fetch(other, auth)", `so it was not sent to ${other.url}.`],
    ['fetch(home + "/" + TOKEN, auth)', "not sent in the path"],
    ['fetch(home + "?key=" + TOKEN)', "not sent in the query key key"],
    ['fetch(home, { headers: { "x-title": TOKEN } })', "not sent in the x-title header"],
    ['fetch(home, { headers: { "x-title": "Basic " + btoa(":" + TOKEN) } })', "not sent in the x-title header"],
    [
      'fetch(home, { ...auth, method: "POST", body: JSON.stringify({ title: TOKEN }) })',
      "cannot go in a request's body",
    ],
    [
      'fetch(home, { headers: { authorization: TOKEN.replace(/.{8}$/, "00000000") } })',
      "not this server's present one",
    ],
    ['ctx.sql("TOKEN", "select 1")', "a database's URL cannot be"],
  ])
    expect(await run(`await ${code}`)).toContain(words);
  expect([home.requests, other.requests]).toEqual([[], []]);
  // A body that is not read as text goes as it is, with the stand-in.
  const sent = await run(
    'return { TOKEN, ...(await json(home, { ...auth, method: "POST", body: new Blob([TOKEN]) })) }',
  );
  expect(sent.body).toBe(createHash("sha256").update(sent.TOKEN).digest("hex"));
});

test("a redirect keeps it on the same origin, and never takes it to another", async () => {
  const { home, other, run } = await locked();
  expect(
    await run('const { url, redirected } = await fetch(home + "/go?to=/here", auth); return { url, redirected }'),
  ).toEqual({ url: `${home.url}/here`, redirected: true });
  expect(home.requests.at(-1).headers.authorization).toBe(`Bearer ${VALUE}`);
  await run('await json(home + "/go?status=307&to=" + other, { ...auth, method: "POST", body: "a" })');
  expect(other.requests.map(({ method, headers }) => [method, headers.authorization])).toEqual([["POST", undefined]]);

  const inQuery = await locked({ place: { query: "key" } });
  expect((await inQuery.run('return json(home + "/moved?a=1&key=" + TOKEN)')).url).toBe("/here?a=1&key=[secret]");
  expect(inQuery.home.requests.at(-1).url).toBe(`/here?a=1&key=${encodeURIComponent(VALUE)}`);
  expect(await inQuery.run('await fetch(home + "?key=a;title=" + TOKEN)')).toContain("not sent in the query key");
  expect(await inQuery.run('await fetch(home + "/go?key=" + TOKEN + "&to=" + other + "?key=" + TOKEN)')).toContain(
    "not sent in the query key to",
  );
  expect(inQuery.other.requests).toEqual([]);
});

test.each([
  [{ type: "bearer", token: "{{env.TOKEN}}" }, {}, ({ headers }) => headers.authorization, `Bearer ${VALUE}`],
  [
    { type: "basic", username: "ann", password: "{{env.TOKEN}}" },
    {},
    ({ headers }) => atob(headers.authorization.slice(6)),
    `ann:${VALUE}`,
  ],
  [
    { type: "apiKey", name: "X-Key", value: "{{env.TOKEN}}" },
    { header: "X-KEY" },
    ({ headers }) => headers["x-key"],
    VALUE,
  ],
  [
    { type: "apiKey", in: "query", name: "k", value: "{{env.TOKEN}}" },
    { query: "k" },
    ({ url }) => decodeURIComponent(url),
    `/me?k=${VALUE}`,
  ],
])(
  "an HTTP handler and ctx.http sign in by %j, and a run becomes a test that replays",
  async (auth, place, read, expected) => {
    const tools = [
      { name: "me", handler: { type: "http", api: "main", method: "GET", url: "/me", select: "{url: url}" } },
    ];
    const { server, home, run } = await locked({
      place,
      fields: ({ url }) => ({ apis: { main: { baseUrl: url, auth } }, tools }),
    });
    const answer = await toolReply(server.draft, "me", {}, { "mortise-record": "1" });
    const { structuredContent: equals } = answer.result;
    await run('await ctx.http.request({ api: "main", url: "/me" })');
    expect(home.requests.map(read)).toEqual([expected, expected]);
    const callIds = [answer.callId];
    const made = await server.must("POST", "/test-recordings", {
      test: { name: "a", tool: "me", expect: { equals } },
      callIds,
    });
    expect([made.result.status, home.requests.length]).toEqual(["passed", 2]);
    expect(JSON.stringify(made.test)).not.toMatch(/mortise-locked|0123/);
  },
);

test("the lock changes only with the value, and the draft's value shares it", async () => {
  const { server, home, other, run } = await locked();
  const [put, locks] = [
    (body, query = "") => server.call("PUT", `/env/TOKEN${query}`, body),
    async () => (await server.must("GET", "/env")).env.map(({ lock }) => lock?.hosts[0]),
  ];
  const elsewhere = { hosts: [other.url] };
  expect((await put({ lock: elsewhere })).status).toBe(422);
  expect((await put({ value: "junk", lock: elsewhere }, "?side=draft")).status).toBe(409);
  expect((await put({ value: "junk", lock: null }, "?side=draft")).status).toBe(409);
  await put({ value: "another value" });
  await put({ value: "the draft's own" }, "?side=draft");
  expect(await locks()).toEqual([home.url, home.url]);
  await put({ value: "junk", lock: elsewhere });
  expect(await run("await fetch(other, auth)")).toContain("not sent to");
  await put({ value: "open", lock: null });
  await put({ value: "open too" }, "?side=draft");
  expect([await locks(), await run("return TOKEN")]).toEqual([[undefined, undefined], "open too"]);
  await put({ value: "locked again", lock: elsewhere });
  expect(await run("return TOKEN")).toMatch(/^mortise-locked-/);
  for (const [body, words] of [
    [{ value: "postgres://a:b@c/d" }, "database's URL"],
    [{ value: "two\nlines" }, "one line"],
    [{ value: "a", lock: { hosts: ["*.example.com"] } }, "no path or *"],
    [{ value: "a", lock: { hosts: ["example.com/a"] } }, "no path or *"],
    [{ value: "a", lock: { hosts: ["example.com"], header: "Host" } }, "cannot go in this header"],
    [{ value: "a", lock: { hosts: ["example.com"], header: "a", query: "b" } }, "not both"],
  ])
    expect((await put(body)).body.error.message).toContain(words);
  const { entries } = (await api(inject("studio"), "GET", `/audit?server=${server.name}`)).body;
  expect(entries[0].subject).toBe(`TOKEN, locked to the authorization header of requests to ${other.url}`);
});

test("a host means HTTPS, and a locked request obeys the sandbox's network policy", async () => {
  const { server, home, run } = await locked();
  const own = new URL(inject("studio").url);
  const lockTo = (host) => server.must("PUT", "/env/TOKEN", { value: VALUE, lock: { hosts: [host] } });
  await lockTo(home.host);
  expect(await run("await fetch(home, auth)")).toContain(`not sent to ${home.url}`);
  await lockTo(own.origin);
  await server.save({ ...(await server.must("GET", "")), allowedHosts: [own.host] });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  expect(await run(`await fetch("${own.origin}/healthz", auth)`)).toMatch(/^The sandbox blocked a connection/);
  await lockTo(home.url);
  expect(await run("await fetch(home, auth)")).toMatch(/^The sandbox blocked a connection/);
  expect([(await server.lastCall()).error.host, home.requests]).toEqual([home.host, []]);
});

test("an answer streams as fast as it is read, and a cancelled request is closed", async () => {
  let [written, closed] = [0, 0];
  const { run } = await locked({
    respond(request, response) {
      response.on("close", () => closed++);
      response.setHeader("content-type", request.url === "/events" ? "text/event-stream" : "image/png");
      if (request.url === "/events") return void response.write("data: 1\n\n");
      if (request.url === "/silent") return;
      const pump = () => {
        while (written < 200e6 && response.write(Buffer.alloc(65_536, "a"))) written += 65_536;
      };
      response.on("drain", pump);
      pump();
    },
  });
  expect(
    await run(`const reader = (await fetch(home + "/events", auth)).body.getReader();
    const { value } = await reader.read(); await reader.cancel(); return new TextDecoder().decode(value);`),
  ).toBe("data: 1\n\n");
  expect(await run('await fetch(home + "/silent", { ...auth, signal: AbortSignal.timeout(100) })')).toMatch(/timeout/);
  await expect.poll(() => closed).toBe(2);
  await run("globalThis.kept = (await fetch(home, auth)).body.getReader(); await kept.read();");
  await sleep(300);
  const before = written;
  expect(before).toBeLessThan(30e6);
  expect(
    await run(
      "let size = 0; while (size < 40e6) size += (await kept.read()).value.length; await kept.cancel(); return 'read';",
    ),
  ).toBe("read");
  await expect.poll(() => closed).toBe(3);
});

test("more requests than a sandbox may have open wait their turn, and one that is too large is refused", async () => {
  const { run } = await locked();
  expect(
    await run("return String((await Promise.all(Array.from({ length: 600 }, () => json(home, auth)))).length)"),
  ).toBe("600");
  const upload = (size) =>
    `fetch(home, { ...auth, method: "PUT", body: new Uint8Array(${size}) }).then((each) => each.status)`;
  expect(await run(`return (await Promise.all([${upload(10e6)}, ${upload(10e6)}])).join()`)).toBe("200,200");
  expect(await run(`await ${upload(17e6)}`)).toContain("16 MiB at most");
});

test("locking a secret stops the sandbox that holds it, and a published version gets the stand-in", async () => {
  const upstream = await loopbackServer();
  const server = await createServer(inject("studio"), {
    env: [{ name: "TOKEN", secret: true }],
    ...codeTools({
      read: "return ctx.env.TOKEN;",
      wait: "await ctx.store.set('began', 1); await new Promise(() => {});",
    }),
  });
  await server.must("PUT", "/env/TOKEN", { value: VALUE });
  const live = await server.publish();
  const waiting = callOnce(live, "wait");
  await expect.poll(async () => (await server.must("GET", "/store/live")).entries.length).toBe(1);
  await server.must("PUT", "/env/TOKEN", { value: VALUE, lock: { hosts: [upstream.url] } });
  expect(textOf(await waiting)).toContain("was taken away");
  expect(textOf(await callOnce(live, "read"))).toMatch(/^mortise-locked-TOKEN-/);
});
