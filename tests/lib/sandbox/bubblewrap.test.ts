import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findWalls } from "@/lib/sandbox/walls";
import { api, codeTools, createServer } from "../../support/api";
import { callOnce, textOf } from "../../support/clients";
import { hasBubblewrap, isRunning, processesNaming, sandboxesOf } from "../../support/processes";
import { ROOT, removeDir, startStudio, tempDir } from "../../support/studio";

const tools = codeTools({ hello: 'return "hello"', spin_later: "setTimeout(() => { while (true) {} }, 100);" });

/** A studio with one sandbox, which has answered a call. */
async function running(env) {
  const studio = await startStudio({ env });
  onTestFinished(studio.remove);
  const live = await (await createServer(studio, tools)).publish();
  expect(textOf(await callOnce(live, "hello"))).toBe("hello");
  const [sandbox] = sandboxesOf(studio);
  const seesDatabase = existsSync(`/proc/${sandbox.pid}/root${studio.dataDir}/mortise.db`);
  return { studio, live, sandbox, seesDatabase, walls: (await api(studio, "GET", "/system")).body.walls };
}

async function expectEndsWithStudio({ studio, live }) {
  const sandboxes = sandboxesOf(studio);
  // Only Linux can end a spinning one. Elsewhere a sandbox exits when it sees its connection close.
  if (process.platform === "linux") await callOnce(live, "spin_later");
  await new Promise((resolve) => setTimeout(resolve, 300));
  await studio.stop("SIGKILL");
  await expect.poll(() => sandboxes.filter(({ pid }) => isRunning(pid))).toEqual([]);
}

test("without bubblewrap, a killed studio still takes its sandboxes with it", async () => {
  const { seesDatabase, walls, ...started } = await running({ MORTISE_BUBBLEWRAP: "off" });
  if (process.platform === "linux")
    expect([seesDatabase, walls.bubblewrap]).toEqual([true, { up: false, reason: "MORTISE_BUBBLEWRAP is off." }]);
  await expectEndsWithStudio(started);
});

describe.runIf(process.platform === "linux")("bubblewrap", () => {
  test.runIf(hasBubblewrap())(
    "shows a sandbox only what is its own, read-only, and ends it with the studio",
    async () => {
      const { sandbox, seesDatabase, walls, ...started } = await running({});
      expect(walls).toEqual({ bubblewrap: { up: true }, hardMemoryLimit: { up: true }, endsWithStudio: { up: true } });
      const own = `/proc/${sandbox.pid}`;
      expect(seesDatabase).toBe(false);
      expect(readdirSync(`${own}/root${ROOT}/dist`)).toEqual(["sandbox.js"]);
      for (const space of ["pid", "mnt", "ipc"])
        expect(readlinkSync(`${own}/ns/${space}`)).not.toBe(readlinkSync(`/proc/self/ns/${space}`));
      expect(readFileSync(`${own}/status`, "utf8")).toMatch(/^CapEff:\s+0+$/m);
      const mounts = readFileSync(`${own}/mountinfo`, "utf8").matchAll(/^(?:\S+ ){4}(\S+) rw/gm);
      expect([...mounts].map(([, path]) => path)).toEqual(["/dev/null", "/dev/urandom"]);
      await expectEndsWithStudio(started);
    },
  );

  test("is done without where it fails, and the admin is told why", async () => {
    const bin = tempDir();
    onTestFinished(() => removeDir(bin));
    writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho 'No namespaces for you' >&2; exit 1", { mode: 0o755 });
    const { walls } = await running({ PATH: `${bin}:${process.env.PATH}` });
    expect(walls.bubblewrap).toEqual({ up: false, reason: "bwrap does not work here. No namespaces for you" });
  });

  test("is done without where it is missing or hangs, and its trial is not left behind", async () => {
    const [bin, roster] = [tempDir(), tempDir()];
    onTestFinished(() => {
      vi.unstubAllEnvs();
      for (const dir of [bin, roster]) removeDir(dir);
    });
    const tried = async (path, timeoutMs) => {
      vi.stubEnv("PATH", path);
      const walls = await findWalls({ memoryBytes: 2 ** 28, useBubblewrap: true }, roster, timeoutMs);
      vi.unstubAllEnvs();
      return walls.bubblewrap.reason;
    };
    expect(await tried(bin)).toMatch(/^bwrap was not found/);
    writeFileSync(join(bin, "bwrap"), '#!/bin/sh\ntail -f "$0" & wait', { mode: 0o755 });
    const hanging = tried(`${bin}:${process.env.PATH}`, 2_000);
    const isEnrolled = ({ pid }) => existsSync(join(roster, String(pid)));
    await expect.poll(() => processesNaming(`${bin}/bwrap`).some(isEnrolled)).toBe(true);
    expect(await hanging).toBe("bwrap does not work here. It hung.");
    await expect.poll(() => [processesNaming(bin), readdirSync(roster)]).toEqual([[], []]);
  });
});
