import { execFile, execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioClientTransport as V1StdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { unzipSync } from "fflate";
import { writeFiles } from "@/runtime/project/disk";
import { spawnMortise, tempDir } from "./studio";

/** `npm test` hands its children settings, such as its own prefix, that would steer another project's npm. */
const outsideNpm = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package|lifecycle|command)/.test(name)),
  );

export const run = (command, args, options) => promisify(execFile)(command, args, { env: outsideNpm(), ...options });

export async function exported(server, query) {
  const { status, bytes, text } = await server.call("GET", `/export?${query}`);
  if (status !== 200) throw new Error(text);
  return bytes;
}

/** Installs a tarball in a new folder, with no registry and an empty cache. */
export async function installOffline(tarball) {
  const dir = tempDir();
  writeFileSync(join(dir, "package.json"), '{"type": "module"}');
  writeFileSync(join(dir, "server.tgz"), tarball);
  await run("npm", ["install", "--offline", "--no-audit", "--cache", join(dir, "cache"), "./server.tgz"], { cwd: dir });
  const [name] = readdirSync(join(dir, "node_modules/.bin"));
  return { dir, command: join(dir, "node_modules/.bin", name) };
}

/** The same command without npm, for tests that are not about installing. */
export function unpacked(tarball) {
  const dir = tempDir();
  execFileSync("tar", ["-xzf", "-"], { cwd: dir, input: tarball });
  return { dir, command: join(dir, "package/dist/cli.js") };
}

export function unzipped(bytes) {
  const dir = tempDir();
  writeFiles(dir, Object.entries(unzipSync(bytes)));
  return dir;
}

export function stdioTransport(era, command, env = {}, args = []) {
  const Transport = era === "legacy" ? V1StdioTransport : StdioClientTransport;
  return new Transport({ command, args, env: { PATH: process.env.PATH, ...env }, stderr: "ignore" });
}

/** Starts a program that prints the URL that it listens at. */
export async function listening(command, env = {}, options = {}) {
  const started = spawnMortise([], { command, env, ...options });
  const url = await new Promise((resolve, reject) => {
    started.child.stderr.on(
      "data",
      () => /Listening on (\S+)/.test(started.stderr) && resolve(/Listening on (\S+)/.exec(started.stderr)[1]),
    );
    started.exited.then(() => reject(new Error(started.stderr)));
  });
  return { url, stop: (signal) => started.child.kill(signal) && started.exited };
}
