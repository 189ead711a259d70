import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { selfSigned } from "./certificate";
import { find } from "./databases";
import { ROOT, removeDir, tempDir } from "./studio";

/** In CI it must be there. */
export function hasNginx() {
  if (find("nginx")) return true;
  if (process.env.REQUIRE_DATABASES) throw new Error("nginx is not installed");
  console.warn("nginx is not installed, so the tests that need it are skipped.");
  return false;
}

/** Runs the configuration in one of the manual's pages, with only these texts replaced. Returns how to stop it. */
export async function startNginx(page, port, replacements) {
  let [, config] = /```nginx\n([\s\S]*?)```/.exec(readFileSync(join(ROOT, "docs", page), "utf8"));
  for (const [from, to] of Object.entries(replacements)) {
    if (!config.includes(from)) throw new Error(`${page} no longer has "${from}".`);
    config = config.replace(from, to);
  }
  const dir = tempDir();
  // Started by root, its workers run as nobody.
  chmodSync(dir, 0o755);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(dir, "nginx.conf"),
    `daemon off; pid pid; events {} http { access_log off; ${folders.join(" ")}\n${config} }`,
  );
  const child = spawn(find("nginx"), ["-p", dir, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
  const exited = once(child, "exit");
  const answers = () => fetch(`http://127.0.0.1:${port}/healthz`).catch(() => undefined);
  while (!(await answers())) {
    if (child.exitCode !== null) throw new Error("nginx did not start.");
    await sleep(50);
  }
  return async () => {
    child.kill();
    await exited;
    removeDir(dir);
  };
}

/** The manual's TLS proxy on `port`, before a studio on `ownPort`. It gives its self-signed certificate, and how to stop it. */
export async function startTlsProxy(port, ownPort) {
  const { cert, key, remove } = selfSigned("IP:127.0.0.1");
  const stop = await startNginx("running.md", port, {
    "listen 443": `listen 127.0.0.1:${port}`,
    "/etc/ssl/mortise/fullchain.pem": cert,
    "/etc/ssl/mortise/privkey.pem": key,
    "127.0.0.1:3000": `127.0.0.1:${ownPort}`,
  });
  const ca = readFileSync(cert);
  remove();
  return { ca, stop };
}
