import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { dumpPostgres, postgresDatabase } from "./postgres";
import { LONG_LIVED, SHORT_LIVED } from "./v8-flags";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const ADMIN_TOKEN = "test-admin-token-0123456789abcdef0123456789";

export const tempDir = () => mkdtempSync(join(tmpdir(), "mortise-test-"));
export const removeDir = (dir) => rmSync(dir, { recursive: true, force: true });

/** The benchmark's processes run as they would in production. */
const FLAGS = process.env.VITEST_WORKER_ID || process.env.TEST_WORKER_INDEX ? SHORT_LIVED : [];
/** Node parses these certificates at each start, and only the shared studios reach the real registry. */
const UNUSED = process.env.VITEST_WORKER_ID ? ["NODE_EXTRA_CA_CERTS"] : [];

/** Runs the `mortise` command with none of the developer's own Mortise settings. */
export function spawnMortise(
  args,
  {
    env = {},
    longLived,
    command = [process.execPath, ...(longLived ? LONG_LIVED : FLAGS), join(ROOT, "dist/cli.js")],
    ...options
  } = {},
) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(MORTISE_|PORT$|NODE_ENV$|TEST$|VITEST)/.test(name) && (longLived || !UNUSED.includes(name)),
  );
  const child = spawn(command[0], [...command.slice(1), ...args], {
    env: { ...Object.fromEntries(inherited), ...env },
    ...options,
  });
  const run = { child, stdout: "", stderr: "", exited: once(child, "close").then(([code]) => code) };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      run[stream] += chunk;
    });
  }
  return run;
}

/**
 * The built studio in a process of its own, on a free port. `stop` keeps its data and `remove` does not. Under
 * `vitest --mode postgres`, each data folder has a PostgreSQL database in place of its file.
 */
export async function startStudio({ dataDir = tempDir(), port = 0, env = {}, ...options } = {}) {
  const { TEST_POSTGRES } = process.env;
  if (TEST_POSTGRES) env = { MORTISE_DATABASE_URL: await postgresDatabase(TEST_POSTGRES, dataDir), ...env };
  const settings = { PORT: String(port), MORTISE_DATA_DIR: dataDir, MORTISE_ADMIN_TOKEN: ADMIN_TOKEN, ...env };
  const run = spawnMortise([], { env: settings, ...options });
  await new Promise((resolve, reject) => {
    run.child.stdout.on("data", () => /Data folder: [\s\S]*\n\n$/.test(run.stdout) && resolve());
    run.exited.then(() => reject(new Error(`The studio did not start:\n${run.stderr}`)));
  });
  const url = /running at (\S+)/.exec(run.stdout)[1];
  const stop = (signal = "SIGTERM") => {
    run.child.kill(signal);
    return run.exited;
  };
  return {
    run,
    url,
    dataDir,
    databaseUrl: env.MORTISE_DATABASE_URL,
    setupLink: /http\S+\/setup\S+/.exec(run.stdout)?.[0],
    stop,
    async restart(signal) {
      await stop(signal);
      return startStudio({ dataDir, port: new URL(url).port, env, ...options });
    },
    async remove() {
      await stop();
      removeDir(dataDir);
    },
  };
}

/**
 * A studio that serves many tests. They leave hundreds of sandboxes behind, which it would go on measuring, and each of
 * which would spend half a start's work on shrinking its heap after 30 idle seconds.
 */
export const startSharedStudio = () => startStudio({ longLived: true, env: { MORTISE_SANDBOX_IDLE_SECONDS: "15" } });

/** All that a studio has stored, to search for what must not be there. */
export async function storedText({ dataDir, databaseUrl }) {
  const files = readdirSync(dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  const texts = files.map(({ name }) => readFileSync(join(dataDir, name), "latin1"));
  return texts.join("") + (databaseUrl ? await dumpPostgres(databaseUrl) : "");
}
