import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

function processes() {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" })
    .trim()
    .split("\n");
  return lines
    .map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/.exec(line))
    .filter(([, , , state]) => !state.startsWith("Z"))
    .map(([, pid, parent, , args]) => ({ pid: Number(pid), parent: Number(parent), args }));
}

export const sandboxesOf = (studio) =>
  processes().filter(({ parent, args }) => parent === studio.run.child.pid && args.includes("sandbox.js"));

export const isRunning = (pid) => processes().some((each) => each.pid === pid);

/** Linux only. */
export function privateMegabytes(pid) {
  const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
  return [...rollup.matchAll(/^Private_(?:Clean|Dirty): +(\d+)/gm)].reduce((sum, [, kB]) => sum + kB / 1000, 0);
}

/** Linux only. Sockets are among them. */
export const openDescriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;
