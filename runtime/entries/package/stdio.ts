import { once } from "node:events";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import process from "node:process";
import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { InMemoryServerEventBus, type McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { notificationFor } from "../../http/legacy-streams";
import { localCaller, openServer, type PackagedServer, report, surviveStrayErrors } from "./server";
import { StdioCalls } from "./stdio-calls";
import { StdioLines } from "./stdio-lines";

/** After the input has closed, the server waits this long for the next call to end. */
const LAST_CALLS_MS = 2_000;
const GIVEN_UP = `The input closed, and no call ended for ${LAST_CALLS_MS / 1000} s, so the server stopped.`;

/** Returns the only way left to write to standard output. All else that is printed goes to standard error. */
function claimStandardOutput(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = ((...args: Parameters<typeof write>) => process.stderr.write(...args)) as typeof write;
  // Loggers such as pino write to the file descriptor themselves.
  for (const name of ["write", "writeSync", "writev", "writevSync", "writeFile", "writeFileSync"] as const) {
    const original = fs[name] as (...args: unknown[]) => unknown;
    const redirected = (target: unknown, ...rest: unknown[]): unknown => original(target === 1 ? 2 : target, ...rest);
    Object.assign(fs, { [name]: Object.defineProperties(redirected, Object.getOwnPropertyDescriptors(original)) });
  }
  syncBuiltinESMExports();
  process.stdout.on("error", () => process.exit(0)); // The client has gone.
  return new Writable({ write: (chunk, _encoding, done) => void write(chunk, () => done()) });
}

/** Passes change events on. The SDK filters them for a modern client; a 2025 one subscribes to resources here. */
function bridgeEvents({ server }: McpServer, bus: InMemoryServerEventBus, era: "modern" | "legacy"): void {
  const subscribed = new Set<string>();
  if (era === "legacy") {
    server.setRequestHandler("resources/subscribe", ({ params }) => {
      subscribed.add(params.uri);
      return {};
    });
    server.setRequestHandler("resources/unsubscribe", ({ params }) => {
      subscribed.delete(params.uri);
      return {};
    });
  }
  server.onclose = bus.subscribe((event) => {
    if (era === "legacy" && event.kind === "resource_updated" && !subscribed.has(event.uri)) return;
    server.notification(notificationFor(event)).catch(() => {});
  });
}

/** Waits while calls go on ending. The time that they wait behind unread answers does not count against them. */
async function lastCalls(count: () => number, output: Writable): Promise<void> {
  let [open, deadline] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  while (open > 0 && Date.now() < deadline) {
    await sleep(50);
    if (count() < open || output.writableNeedDrain) deadline = Date.now() + LAST_CALLS_MS;
    open = count();
  }
}

export async function serveOverStdio(packaged: PackagedServer, timeoutMs: number): Promise<void> {
  const bus = new InMemoryServerEventBus();
  const served = openServer(packaged, process.env, (event) => bus.publish(event));
  const { runtime } = served;
  surviveStrayErrors(runtime);
  const output = claimStandardOutput();
  const transport = new StdioLines(process.stdin, output, (reason) => {
    report(reason);
    process.exit(1);
  });
  // The SDK asks for a second server if a client probes for the modern era and then opens with the other.
  let calls: StdioCalls | undefined;
  const connection = serveStdio(
    ({ era }) => {
      calls = new StdioCalls(served, { caller: localCaller(process.env), timeoutMs }, era);
      bridgeEvents(calls.mcp, bus, era);
      return calls.mcp;
    },
    { transport, onerror: (error) => report(runtime.mask(error.message)) },
  );
  if (process.stdin.isTTY)
    report("Waiting for an MCP client on standard input. See --help for other ways to run this.");

  await once(process.stdin, "end");
  await lastCalls(() => Math.max(runtime.openCalls, calls?.openCalls ?? 0), output);
  const unfinished = calls?.failAll(GIVEN_UP);
  if (unfinished) report(`${GIVEN_UP} Calls that did not finish: ${unfinished}.`);
  await served.tasks?.close();
  await runtime.mcpServers.close();
  await connection.close();
  // A handler's timer or open connection must not keep the process alive.
  output.end(() => process.exit(0));
}
