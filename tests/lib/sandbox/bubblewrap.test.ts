import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { api, codeTools, createServer } from "../../support/api";
import { callOnce, textOf } from "../../support/clients";
import { hasBubblewrap, sandboxesOf } from "../../support/processes";
import { ROOT, removeDir, startStudio, tempDir } from "../../support/studio";

/** A studio with one sandbox, which has answered a call. */
async function running(env) {
  const studio = await startStudio({ env });
  onTestFinished(studio.remove);
  const live = await (await createServer(studio, codeTools({ hello: 'return "hello"' }))).publish();
  expect(textOf(await callOnce(live, "hello"))).toBe("hello");
  const [sandbox] = sandboxesOf(studio);
  const seesDatabase = existsSync(`/proc/${sandbox.pid}/root${studio.dataDir}/mortise.db`);
  return { studio, sandbox, seesDatabase, walls: (await api(studio, "GET", "/system")).body.walls };
}

describe.runIf(process.platform === "linux")("bubblewrap", () => {
  test.runIf(hasBubblewrap())("shows a sandbox no data or process but its own, and nothing to write to", async () => {
    const { sandbox, seesDatabase, walls } = await running({});
    expect(walls).toEqual({ bubblewrap: { up: true }, hardMemoryLimit: { up: true }, endsWithStudio: { up: true } });
    const own = `/proc/${sandbox.pid}`;
    expect(seesDatabase).toBe(false);
    expect(readdirSync(`${own}/root${ROOT}/dist`)).toEqual(["sandbox.js"]);
    for (const space of ["pid", "mnt", "ipc"])
      expect(readlinkSync(`${own}/ns/${space}`)).not.toBe(readlinkSync(`/proc/self/ns/${space}`));
    expect(readFileSync(`${own}/status`, "utf8")).toMatch(/^CapEff:\s+0+$/m);
    const mounts = readFileSync(`${own}/mountinfo`, "utf8").matchAll(/^(?:\S+ ){4}(\S+) rw/gm);
    const socketFolder = dirname(sandbox.args.split(" ").at(-1));
    expect([...mounts].map(([, path]) => path)).toEqual([socketFolder, "/dev/null", "/dev/urandom"]);
  });

  test("can be turned off", async () => {
    const { seesDatabase, walls } = await running({ MORTISE_BUBBLEWRAP: "off" });
    expect([seesDatabase, walls.bubblewrap]).toEqual([true, { up: false, reason: "MORTISE_BUBBLEWRAP is off." }]);
  });

  test("is done without where it fails, and the admin is told why", async () => {
    const bin = tempDir();
    onTestFinished(() => removeDir(bin));
    writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho 'No namespaces for you' >&2; exit 1", { mode: 0o755 });
    const { walls } = await running({ PATH: `${bin}:${process.env.PATH}` });
    expect(walls.bubblewrap).toEqual({ up: false, reason: "bwrap does not work here. No namespaces for you" });
  });
});
