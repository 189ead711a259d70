import { execFileSync, spawnSync } from "node:child_process";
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

/** The Deno processes, which are a studio's grandchildren where bubblewrap works. */
export function sandboxesOf(studio) {
  const all = processes().filter(({ args }) => args.includes("sandbox.js /"));
  const parents = [studio.run.child.pid];
  parents.push(...all.filter(({ parent }) => parent === parents[0]).map(({ pid }) => pid));
  return all.filter(
    ({ parent, args }) => parents.includes(parent) && !/^(\/bin\/sh|setpriv|prlimit|bwrap) /.test(args),
  );
}

/** Those that name this path, whoever their parent now is. */
export const processesNaming = (path) => processes().filter(({ args }) => args.includes(path));

export const isRunning = (pid) => processes().some((each) => each.pid === pid);

/** Linux only. */
export function privateMegabytes(pid) {
  const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
  return [...rollup.matchAll(/^Private_(?:Clean|Dirty): +(\d+)/gm)].reduce((sum, [, kB]) => sum + kB / 1000, 0);
}

/** Linux only. Sockets are among them. */
export const openDescriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;

/** Found without the studio's help. A machine may forbid the namespaces that it needs. */
export const hasBubblewrap = () =>
  spawnSync("bwrap", ["--unshare-all", "--share-net", "--ro-bind", "/", "/", "true"]).status === 0;

/** Linux only. Of a process and all that it has started, with shared pages divided among those that share them. */
export function familyMegabytes(pid) {
  const [all, family] = [processes(), new Set([pid])];
  for (const member of family) for (const each of all) if (each.parent === member) family.add(each.pid);
  const proportional = (member) => {
    try {
      return /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${member}/smaps_rollup`, "utf8"))[1] / 1000;
    } catch {
      return 0; // It has just ended.
    }
  };
  return [...family].reduce((sum, member) => sum + proportional(member), 0);
}

/** Linux only. Returns a function that ends the watch, and tells how many megabytes the process had grown at its peak. */
export function watchGrowth(pid) {
  const megabytes = () => /^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1000;
  let [before, peak] = [megabytes(), 0];
  const timer = setInterval(() => {
    peak = Math.max(peak, megabytes());
  }, 20).unref();
  return () => {
    clearInterval(timer);
    return Math.max(peak, megabytes()) - before;
  };
}
