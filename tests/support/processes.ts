import { execFileSync } from "node:child_process";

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
