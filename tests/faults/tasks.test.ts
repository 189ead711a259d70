import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { createServer } from "../support/api";
import { textOf } from "../support/clients";
import { freePort, hasDatabase, startDatabase } from "../support/databases";
import { exported, listening, unpacked } from "../support/exported";
import { loopbackServer } from "../support/loopback";
import { removeDir, startStudio } from "../support/studio";
import { gatedTools, gates, taskClient } from "../support/tasks";

/** A lost replica's claims last for 20 s. */
const TAKEOVER_MS = 45_000;

async function publishedOn(studio) {
  const gate = gates();
  const upstream = await loopbackServer(gate.respond);
  const version = (word) => ({ ...gatedTools(upstream.url, word), allowedHosts: [upstream.host] });
  const server = await createServer(studio, version("v1"));
  await server.must("PATCH", "/settings", { privateNetwork: true });
  return { gate, server, version, key: await server.publish() };
}

/** Starts one task of each kind, and waits until both are past their first step. */
async function startBoth(tasks, gate, round = "") {
  const [resumed, plain] = [`resumed${round}`, `plain${round}`];
  const ids = [await tasks.start("resumed", { job: resumed }), await tasks.start("plain", { job: plain })];
  await expect.poll(() => [gate.waiting(resumed), gate.waiting(plain)]).toEqual([1, 1]);
  return async (later) => {
    await later.until(ids[1], { status: "failed", statusMessage: expect.stringContaining("was cut off") }, TAKEOVER_MS);
    await expect.poll(() => gate.count(resumed, "gate"), { timeout: TAKEOVER_MS }).toBe(2);
    gate.open(resumed);
    expect(textOf((await later.until(ids[0], "completed")).result)).toBe(`${resumed} v1`);
    expect([gate.count(resumed, "first"), gate.count(plain, "first"), gate.mostAtOnce]).toEqual([1, 1, 1]);
  };
}

test.each(["SIGKILL", "SIGTERM"])(
  "after %s, a studio on SQLite resumes one task on its version and fails the other",
  async (signal) => {
    let studio = await startStudio();
    onTestFinished(() => studio.remove());
    const { gate, server, version, key } = await publishedOn(studio);
    const expectBoth = await startBoth(taskClient(key), gate);
    await server.save(version("v2"));
    await server.publish();
    studio = await studio.restart(signal);
    await expectBoth(taskClient(key));
  },
);

test("an export keeps its tasks beside its store, shares them between processes, and resumes them", async () => {
  const { gate, server, version } = await publishedOn(inject("studio"));
  const { dir, command } = unpacked(await exported(server, "format=npm"));
  const env = { MCP_STORE_FILE: join(dir, "data/store.json") };
  const start = async (program = command) => {
    const running = await listening([program, "--http", "--port", "0"], env);
    onTestFinished(() => running.stop());
    return running;
  };
  onTestFinished(() => removeDir(dir));
  const first = await start();
  const expectBoth = await startBoth(taskClient(first), gate);
  const second = await start();
  expect(readdirSync(join(dir, "data/store.json.tasks"))).toHaveLength(2);
  await first.stop("SIGKILL");
  await expectBoth(taskClient(second));

  const id = await taskClient(second).start("resumed", { job: "old" });
  await expect.poll(() => gate.waiting("old")).toBe(1);
  await second.stop();
  await server.save(version("v2"));
  const newer = unpacked(await exported(server, "format=npm"));
  onTestFinished(() => removeDir(newer.dir));
  await taskClient(await start(newer.command)).until(id, {
    status: "failed",
    statusMessage: expect.stringContaining("package has changed"),
  });
});

describe.runIf(hasDatabase("postgres"))("on PostgreSQL", () => {
  test("a replica takes over from one that is killed and from one that freezes, and no task runs twice at once", {
    timeout: 180_000,
  }, async () => {
    const database = await startDatabase("postgres");
    const ports = [await freePort(), await freePort(), await freePort()];
    const env = {
      MORTISE_DATABASE_URL: database.url,
      MORTISE_SECRET_KEY: "k".repeat(32),
      MORTISE_URL: `http://127.0.0.1:${ports[0]}`,
    };
    const replicas = [];
    onTestFinished(async () => {
      for (const { run } of replicas) run.child.kill("SIGCONT");
      await Promise.all(replicas.map((replica) => replica.remove()));
      await database.stop();
    });
    const add = async () => {
      const port = ports[replicas.length];
      replicas.push({ ...(await startStudio({ port, env })), url: `http://127.0.0.1:${port}` });
      return replicas.at(-1);
    };
    // Any replica may claim a new task, so each one is alone, or the other is stopped, while its tasks start.
    const frozen = await add();
    const { gate, server, key } = await publishedOn(frozen);
    const on = ({ url }) => taskClient({ ...key, url: `${url}/mcp/${server.name}` });
    const expectOfFrozen = await startBoth(on(frozen), gate, 1);
    const killed = await add();
    frozen.run.child.kill("SIGSTOP");
    const expectOfKilled = await startBoth(on(killed), gate, 2);
    await killed.stop("SIGKILL");
    const left = await add();
    await Promise.all([expectOfFrozen(on(left)), expectOfKilled(on(left))]);

    // The frozen one wakes to find its runs gone, and must not undo what the other has written.
    frozen.run.child.kill("SIGCONT");
    const id = await on(left).start("plain", { job: "last" });
    await expect.poll(() => gate.waiting("last")).toBe(1);
    await on(frozen).send("tasks/cancel", { taskId: id });
    await expect.poll(() => gate.waiting("last")).toBe(0);
    const { tasks } = await server.must("GET", "/tasks");
    expect(tasks.map(({ status }) => status).sort()).toEqual([
      "cancelled",
      "completed",
      "completed",
      "failed",
      "failed",
    ]);
  });
});
