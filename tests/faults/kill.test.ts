import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { createServer } from "../support/api";
import { callOnce } from "../support/clients";
import { hasBubblewrap, processesNaming, sandboxesOf } from "../support/processes";
import { rounds } from "../support/rounds";
import { removeDir, startStudio, tempDir } from "../support/studio";
import { markOf, published, saying } from "./marks";

const socketFolderOf = ({ args }) => dirname(dirname(args.split(" ").at(-1)));

const expectNothingLeftOf = (folder) =>
  expect.poll(() => [processesNaming(folder), existsSync(folder)]).toEqual([[], false]);

test("kill -9 during saves and publishes loses nothing that was acknowledged", { timeout: 900_000 }, async () => {
  const running = await published();
  const { server, live } = running;
  const [versions, acknowledged] = [new Set([1]), { mark: 0 }];
  let mark = 0;
  /** Until the connection breaks. Any other failure is the test's. */
  const repeat = async (step) => {
    try {
      for (;;) await step();
    } catch (error) {
      if (!/^(UND_ERR_SOCKET|ECONNRESET|ECONNREFUSED|EPIPE)$/.test(error.code)) throw error;
    }
  };
  for (let round = 0; round < rounds(2, 50); round++) {
    // Once the publishes begin, there are moments when no sandbox is running.
    await callOnce(live, "say");
    const folder = socketFolderOf(sandboxesOf(running.studio)[0]);
    const count = versions.size;
    const working = Promise.all([
      repeat(async () => {
        await server.save(saying(++mark));
        acknowledged.mark = mark;
      }),
      repeat(async () => versions.add((await server.must("POST", "/versions", { force: true })).number)),
    ]);
    await Promise.race([working, expect.poll(() => versions.size).toBeGreaterThan(count)]);
    await sleep((round * 137) % 500);
    running.studio.run.child.kill("SIGKILL");
    await working;
    running.studio = await running.studio.restart();

    expect([acknowledged.mark, mark]).toContain(markOf(await server.must("GET", "")));
    const numbers = (await server.must("GET", "/versions")).versions.map(({ number }) => number);
    expect(numbers).toEqual(expect.arrayContaining([...versions]));
    expect(markOf(await callOnce(live, "say"))).toBe(
      markOf(await server.must("GET", `/versions/${Math.max(...numbers)}`)),
    );
    await expectNothingLeftOf(folder);
  }
});

test.runIf(hasBubblewrap())(
  "kill -9 while bubblewrap is setting a sandbox up leaves no process or socket",
  async () => {
    const bin = tempDir();
    onTestFinished(() => removeDir(bin));
    // The real one, held at a point where its child would not yet die with it.
    const real = execFileSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).trim();
    execFileSync("mkfifo", [join(bin, "held")]);
    const script = `case "$*" in *--info-fd*) exec ${real} --setenv HELD ${bin} --block-fd 9 "$@" 9<>${bin}/held;; esac; exec ${real} "$@"`;
    writeFileSync(join(bin, "bwrap"), `#!/bin/sh\n${script}`, { mode: 0o755 });
    const studio = await startStudio({ env: { PATH: `${bin}:${process.env.PATH}` } });
    onTestFinished(studio.remove);
    const calling = callOnce((await createServer(studio, saying(0))).draft, "say").catch(() => {});
    const held = () => processesNaming(`HELD ${bin}`);
    await expect.poll(() => held().some(({ parent }) => parent !== studio.run.child.pid)).toBe(true);
    const folder = socketFolderOf(held()[0]);
    expect(existsSync(folder)).toBe(true);
    await studio.stop("SIGKILL");
    await calling;
    await expectNothingLeftOf(folder);
  },
);
