import { spawn } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ROOT, removeDir, tempDir } from "../support/studio";

export const TOOLS = join(ROOT, "tests/hosts/tools");
export const PYTHON = join(ROOT, "node_modules/.cache/python-mcp");

/** Someone's terminal, with an empty home folder. `onLink` is their browser, which gets each sign-in link that is printed. */
export function newTerminal(onLink) {
  const home = tempDir();
  // npx finds mcp-remote here, since there is no registry to ask.
  symlinkSync(join(TOOLS, "node_modules"), join(home, "node_modules"));
  const PATH = [join(TOOLS, "node_modules/.bin"), join(PYTHON, "bin"), process.env.PATH].join(":");
  const links = new Set();
  return {
    close: () => removeDir(home),
    write(path, text) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
      return join(home, path);
    },
    /** Gives what a command printed by its end, or by the time that it matched `until`. It gets `input` as JSON lines. */
    run(command, { folder = "one", env, input = [], until } = {}) {
      const cwd = join(home, folder);
      mkdirSync(cwd, { recursive: true });
      const options = { cwd, env: { HOME: home, PATH, BROWSER: "true", ...env }, detached: true };
      const child = Array.isArray(command)
        ? spawn(command[0], command.slice(1), options)
        : spawn(command, { ...options, shell: true });
      const stop = () => child.exitCode === null && process.kill(-child.pid, "SIGKILL");
      const timer = setTimeout(stop, 40_000);
      let printed = "";
      const read = (chunk) => {
        printed += chunk;
        const link = /http:[\w/.:]+\/oauth2\/authorize\?[!-~]+(?=[^!-~])/.exec(printed)?.[0];
        if (link && !links.has(link)) links.add(link) && onLink(link);
        if (until?.test(printed)) stop();
      };
      for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
      for (const message of input) child.stdin.write(`${JSON.stringify(message)}\n`);
      return new Promise((resolve) =>
        child.on("close", () => {
          clearTimeout(timer);
          resolve(stripVTControlCharacters(printed));
        }),
      );
    },
  };
}
