import { beforeAll, expect, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callOnce, modernCall } from "../../support/clients";
import { ADMIN_TOKEN, startStudio } from "../../support/studio";

const TOKEN = "metrics-token-0123456789abcdef0123456789";
const tools = codeTools({
  echo: "console.log('printed'); return args.text",
  fail: "throw new Error('thrown')",
  exit: "Deno.exit(3)",
});

async function studioWith(env) {
  const studio = await startStudio({ env });
  const server = await createServer(studio, tools);
  return { studio, server, live: await server.publish() };
}

let watched;

beforeAll(async () => {
  watched = await studioWith({ MORTISE_METRICS_TOKEN: TOKEN, MORTISE_LOG_LEVEL: "info" });
  return watched.studio.remove;
});

const scrape = ({ url }, token) =>
  fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
const logOf = ({ run }) =>
  run.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("metrics count calls and refusals, and open to their own token alone", async () => {
  const { studio, server, live } = watched;
  for (const token of [undefined, ADMIN_TOKEN, live.token]) expect((await scrape(studio, token)).status).toBe(401);
  for (const name of ["echo", "echo", "fail", "made-up-name"])
    await modernCall(live, { name, arguments: { text: "a" } });
  await modernCall({ url: live.url }, { name: "echo" });
  const lines = async () => (await (await scrape(studio, TOKEN)).text()).split("\n");
  const calls = (outcome) => `mortise_calls_total{server="${server.name}",endpoint="live",outcome="${outcome}"}`;
  await expect
    .poll(lines)
    .toEqual(
      expect.arrayContaining([
        `${calls("ok")} 2`,
        `${calls("error")} 1`,
        `${calls("not_found")} 1`,
        `mortise_call_duration_seconds_count{server="${server.name}"} 4`,
        'mortise_refusals_total{status="401"} 1',
        "mortise_sandboxes 1",
        "mortise_calls_in_flight 0",
        "mortise_call_log_dropped_total 0",
      ]),
    );
  expect((await lines()).join()).not.toContain("made-up-name");
});

test("by default metrics are off, and the log has only trouble", async () => {
  const { studio, server, live } = await studioWith({});
  onTestFinished(studio.remove);
  expect((await scrape(studio, "")).status).toBe(404);
  await callOnce(live, "echo", { text: "a" });
  await callOnce(live, "exit");
  await studio.stop();
  expect(logOf(studio)).toMatchObject([{ level: "warn", server: server.name, name: "exit", outcome: "crashed" }]);
});

test("at level info each call is a line of JSON, without what was sent, printed or answered", async () => {
  const { studio, server, live } = watched;
  const before = logOf(studio).length;
  await callOnce(live, "echo", { text: "private words" });
  const { id } = await expect.poll(server.lastCall).toMatchObject({ name: "echo" }).then(server.lastCall);
  await studio.stop();
  expect(logOf(studio).toSpliced(1, before - 1)).toMatchObject([
    { level: "info", msg: "Mortise started", url: studio.url, time: expect.stringMatching(/^\d{4}-.*Z$/) },
    { call: id, server: server.name, endpoint: "live", version: 1, name: "echo", outcome: "ok" },
    { msg: "Mortise is stopping" },
  ]);
  expect(studio.run.stderr).not.toMatch(/private words|printed/);
});
