import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { find, freePort } from "./databases";
import { removeDir, tempDir } from "./studio";

const GITEA = process.env.TEST_GITEA ?? find("gitea");

export const GITEA_PASSWORD = "a-long-password";

/** Whether the tests that need Gitea can run. In CI they must. */
export function hasGitea() {
  if (GITEA) return true;
  if (process.env.REQUIRE_DATABASES) throw new Error("Gitea is not installed");
  console.warn("Gitea is not on PATH or in TEST_GITEA, so the tests that need it are skipped.");
  return false;
}

/** A real Gitea on loopback, in which the user "team" has the repository "web" with some issues. `people` sign in with GITEA_PASSWORD. */
export async function startGitea({ issues = 45, people = [] } = {}) {
  const [dir, port] = [tempDir(), await freePort()];
  const [host, isRoot] = [`127.0.0.1:${port}`, process.getuid() === 0];
  // It will not run as root.
  const [owner, user] = isRoot ? [{ uid: 65_534, gid: 65_534 }, "nobody"] : [{}, userInfo().username];
  const settings = `RUN_USER = ${user}
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://${host}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[api]
DEFAULT_PAGING_NUM = 20
[cron.update_checker]
ENABLED = false
`;
  writeFileSync(join(dir, "app.ini"), settings);
  if (isRoot) for (const path of [dir, join(dir, "app.ini")]) chownSync(path, owner.uid, owner.gid);
  const options = { cwd: dir, env: { PATH: `${dirname(GITEA)}:${process.env.PATH}`, HOME: dir, USER: user }, ...owner };
  const command = (words) => ["--config", join(dir, "app.ini"), ...words.split(" ")];
  await promisify(execFile)(GITEA, command("migrate"), options);
  const account =
    "--username team --email team@example.com --random-password --must-change-password=false --access-token";
  const { stdout } = await promisify(execFile)(GITEA, command(`admin user create ${account}`), options);
  for (const name of people) {
    const person = `--username ${name} --email ${name}@example.com --password ${GITEA_PASSWORD} --must-change-password=false`;
    await promisify(execFile)(GITEA, command(`admin user create ${person}`), options);
  }
  const authorization = `token ${/\b[\da-f]{40}\b/.exec(stdout)[0]}`;
  const child = spawn(GITEA, command("web"), { ...options, stdio: "ignore" });
  const [exited, url] = [once(child, "exit"), `http://${host}`];
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
    removeDir(dir);
  };
  const post = async (path, body) => {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea answered ${response.status}: ${await response.text()}`);
    return response.json();
  };
  try {
    for (let tries = 0; tries < 600 && !(await fetch(`${url}/api/healthz`).catch(() => {})); tries++) await sleep(100);
    await post("/user/repos", { name: "web", private: true });
    for (let number = 1; number <= issues; number++) await post("/repos/team/web/issues", { title: `Issue ${number}` });
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, host, authorization, post, stop };
}
