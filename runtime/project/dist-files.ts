import { createHash } from "node:crypto";
import { servedDefinition } from "../bundle/served-definition";
import { commandName, type PackageIdentity } from "../definition/package-identity";
import { withoutChecks } from "../definition/rows";
import { jsonFile } from "../definition/text";
import { type Definition, hasTasks } from "../definition/types";
import { withLockfile } from "./lockfile";

const CLI = `#!/usr/bin/env node
import { runCli } from "./runtime.js";
import server from "./server.js";

await runCli(server);
`;

const INDEX = `import { createFetchHandler } from "./runtime.js";
import server from "./server.js";

export function createHandler(options) {
  const { fetch, close } = createFetchHandler(server, options);
  return { fetch, close };
}

let handler;

export async function fetch(request) {
  handler ??= createHandler();
  return handler.fetch(request);
}

export default { fetch };
`;

const INDEX_TYPES = `export interface HandlerOptions {
  /** Where settings are read from. The default is process.env. */
  env?: Record<string, string | undefined>;
  /** What callers must send as a bearer token. The default is MCP_BEARER_TOKEN in \`env\`. */
  token?: string;
  /** Checks the request's host name. By default that is left to whatever serves the handler. */
  allowsHost?(hostname: string): boolean;
  /** Origins whose pages may call, besides the server's own on loopback. */
  allowedOrigins?: string[];
  timeoutMs?: number;
}

/** Throws if a required setting is missing. */
export function createHandler(options?: HandlerOptions): {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
};

/** A handler with the default options, made at the first request. */
export function fetch(request: Request): Promise<Response>;

declare const server: { fetch: typeof fetch };
export default server;
`;

/** The dist/ folder of a package. The studio's export and a project's own build both write exactly this. */
export function distFiles(
  definition: Definition,
  identity: PackageIdentity,
  code: { runtime: string; handlers: string; drivers: Record<string, string> },
  lockfile: unknown,
): Record<string, string> {
  // Saved tests and evals can hold real data, so they stay out of whatever is published.
  const shipped = withoutChecks(definition);
  const served = JSON.stringify(servedDefinition(definition));
  const build = createHash("sha256").update(served).update(code.handlers).digest().readUInt32BE();
  const [importTasks, openTasks] = hasTasks(definition)
    ? [
        'import { PackageTasks } from "./runtime.js";\n',
        `  openTasks: (runtime, dir) => new PackageTasks(runtime, dir, ${build}),\n`,
      ]
    : ["", ""];
  const [importSearch, search] = definition.toolSearch
    ? ['import { SearchCalls } from "./runtime.js";\n', "  SearchCalls,\n"]
    : ["", ""];
  const drivers = Object.keys(code.drivers).map((name) => ` ${name}: () => import("./${name}.js"),`);
  // Parsed, because in an object literal a key named __proto__ would set the prototype.
  const server = `import * as bundle from "./handlers.js";
${importTasks}${importSearch}
export default {
  command: ${JSON.stringify(commandName(identity))},
  version: ${JSON.stringify(identity.version)},
  bundle,
  drivers: {${drivers.join("")} },
${openTasks}${search}  definition: JSON.parse(${JSON.stringify(served)}),
};
`;
  return {
    "dist/cli.js": CLI,
    "dist/index.js": INDEX,
    "dist/index.d.ts": INDEX_TYPES,
    "dist/server.js": server,
    "dist/handlers.js": code.handlers,
    "dist/runtime.js": code.runtime,
    ...Object.fromEntries(Object.entries(code.drivers).map(([name, source]) => [`dist/${name}.js`, source])),
    // With the sources and the packages' versions, so that a studio can import the package again.
    "dist/mortise.json": jsonFile(withLockfile(shipped, lockfile)),
  };
}
