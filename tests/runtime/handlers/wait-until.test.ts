import { expect, test } from "vitest";
import { analyse } from "@/runtime/check/analyse";
import { modernRequest, textOf } from "../../support/clients";
import { inProcess } from "../../support/in-process";
import { loopbackServer } from "../../support/loopback";

const DONE = [200, { state: "done", file: "a.csv" }];
const condition = "state == 'done'";

/** The API gives these answers in turn. Each is a status, a body and any headers. */
async function waited(fields, answers) {
  const upstream = await loopbackServer((_request, response) => {
    const [status, body, headers] = answers.length > 1 ? answers.shift() : answers[0];
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  const waitUntil = { condition, everyMs: 1, ...fields.waitUntil };
  const handler = { type: "http", api: "main", method: "POST", url: "/exports", select: "file", ...fields, waitUntil };
  const apis = { main: { baseUrl: `${upstream.url}/v1`, auth: { type: "bearer", token: "t" } } };
  const { dispatch } = await inProcess({ apis, tools: [{ name: "export", handler }] });
  const params = { name: "export", arguments: { team: "a/b" }, _meta: { progressToken: 1 } };
  const { messages } = await dispatch(...modernRequest("tools/call", params));
  expect(new Set(upstream.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer t"]));
  return {
    said: textOf(messages.at(-1).result),
    progress: messages.slice(0, -1).map(({ params }) => params.message ?? params.progress),
    requests: upstream.requests.map(({ method, url }) => `${method} ${url}`),
  };
}

test("a job is started once, and asked about at an address made from the first answer", async () => {
  const waitUntil = { url: "/{{args.team}}/jobs/{job.id}?token={job.key}", progress: "percent" };
  const running = (percent) => [200, { state: "running", percent }];
  expect(
    await waited({ waitUntil }, [
      [202, { job: { id: "1/../2", key: "a&b" } }],
      running(10),
      [502, {}],
      running(60),
      DONE,
    ]),
  ).toEqual({
    said: "a.csv",
    progress: [10, 60],
    requests: ["POST /v1/exports", ...Array(4).fill("GET /v1/a%2Fb/jobs/1%2F..%2F2?token=a%26b")],
  });
});

test.each([
  [
    "a Location is followed",
    {},
    [[202, undefined, { location: "/jobs/7" }], DONE],
    "a.csv",
    ["POST /v1/exports", "GET /jobs/7"],
  ],
  ["a job that is done at once is not asked about", {}, [DONE], "a.csv", ["POST /v1/exports"]],
  ["a GET is repeated", { method: "GET" }, [[200, {}], DONE], "a.csv", ["GET /v1/exports", "GET /v1/exports"]],
  [
    "another host's Location is not",
    {},
    [[202, {}, { location: "http://jobs.invalid/7" }]],
    /no Location on the API's own host/,
    ["POST /v1/exports"],
  ],
  [
    "a missing id is named",
    { waitUntil: { url: "/jobs/{id}" } },
    [[202, {}]],
    /has no id to ask/,
    ["POST /v1/exports"],
  ],
  ["a start that fails is not repeated", {}, [[500, {}]], /answered 500/, ["POST /v1/exports"]],
  [
    "a job that failed ends the wait",
    { method: "GET", errorWhen: "state == 'failed'" },
    [[200, { state: "failed" }]],
    /reported an error/,
    ["GET /v1/exports"],
  ],
  ["a 404 ends the wait", { method: "GET" }, [[404, {}]], /answered 404/, ["GET /v1/exports"]],
  [
    "an API that stays down ends it too",
    { method: "GET" },
    [[500, {}]],
    /answered 500/,
    Array(11).fill("GET /v1/exports"),
  ],
])("%s", async (_name, fields, answers, said, requests) => {
  expect(await waited(fields, answers)).toMatchObject({ said: expect.stringMatching(said), requests });
});

test.each([
  [{ condition: "" }, "/condition"],
  [{ condition: "a ==" }, "/condition"],
  [{ condition, url: "https://{host}/jobs" }, "/url"],
  [{ condition, url: "https://example.com/{a[}" }, "/url"],
  [{ condition, url: "https://example.com/{{args.absent}}" }, "/url"],
])("Problems finds the fault in %j", async (waitUntil, place) => {
  const handler = { type: "http", method: "POST", url: "https://example.com/", waitUntil };
  const { problems } = await analyse({
    format: 1,
    name: "a",
    allowedHosts: ["example.com"],
    tools: [{ name: "a", handler }],
  });
  expect(problems.map(({ path }) => path)).toContain(`/tools/0/handler/waitUntil${place}`);
});

test("a condition that cannot be worked out from the first answer does not abandon the job", async () => {
  const waitUntil = { url: "/jobs/{id}", condition: "contains(state, 'done')" };
  expect((await waited({ waitUntil }, [[202, { id: 1 }], DONE])).said).toBe("a.csv");
});
