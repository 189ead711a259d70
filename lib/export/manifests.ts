import packageJson from "@/package.json" with { type: "json" };
import type { JsonObject } from "@/runtime/definition/json";
import { commandName, type PackageIdentity } from "@/runtime/definition/package-identity";
import type { Definition, EnvVariable } from "@/runtime/definition/types";
import { isSecret, onlyListed } from "@/runtime/definition/types";
import { packageFields } from "@/runtime/project/layout";
import { RUNTIME_PACKAGE } from "@/runtime/project/review-layout";
import { exportedEnv } from "./exported-env";

const summary = ({ description, title, name }: Definition): string =>
  description?.trim() || title?.trim() || `The ${name} MCP server.`;

const isRequired = ({ optional, default: fallback }: EnvVariable): boolean => !optional && fallback === undefined;

/** The registry proves a name through the GitHub account in it. A package's scope is the best guess at that. */
function registryName({ name }: Definition, identity: PackageIdentity): string {
  return `io.github.${/^@(.*)\//.exec(identity.name)?.[1]?.replaceAll("_", "-") ?? "your-name"}/${name}`;
}

/** Of the built package, which depends on nothing. */
export function packageManifest(definition: Definition, identity: PackageIdentity): JsonObject {
  return {
    ...identity,
    description: summary(definition),
    license: definition.package?.license ?? "UNLICENSED",
    mcpName: registryName(definition, identity),
    keywords: ["mcp", "modelcontextprotocol"],
    type: "module",
    engines: { node: ">=20.19" },
    bin: { [commandName(identity)]: "dist/cli.js" },
    main: "dist/index.js",
    types: "dist/index.d.ts",
    exports: { ".": { types: "./dist/index.d.ts", default: "./dist/index.js" }, "./package.json": "./package.json" },
  };
}

export function projectManifest(definition: Definition, identity: PackageIdentity): JsonObject {
  return {
    ...packageManifest(definition, identity),
    files: ["dist", "NOTICES.md", "server.json"],
    scripts: {
      build: "tsx runtime/project/build.ts",
      prestart: "npm run --silent build",
      start: "node dist/cli.js",
      test: "npm run build && tsx --test runtime/project/smoke.ts runtime/project/saved-tests.ts",
      prepack: "npm run --silent build",
    },
    // The runtime's packages are its own, so `dependencies` is the author's alone and no version can clash.
    workspaces: ["runtime"],
    ...packageFields(definition),
  };
}

/** `runtime` is the path of the runtime's tarball. */
export function reviewManifest(definition: Definition, identity: PackageIdentity, runtime: string): JsonObject {
  const { workspaces: _, scripts, ...first } = projectManifest(definition, identity);
  const test = `npm run build && ${RUNTIME_PACKAGE} smoke && ${RUNTIME_PACKAGE} saved-tests`;
  return {
    ...first,
    scripts: { ...(scripts as object), build: `${RUNTIME_PACKAGE} build`, test },
    devDependencies: { [RUNTIME_PACKAGE]: `file:${runtime}` },
  };
}

const VERSIONS = { ...packageJson.dependencies, ...packageJson.devDependencies };
const RUNTIME_PACKAGES = [
  ...["@cfworker/json-schema", "@modelcontextprotocol/client", "@modelcontextprotocol/server"],
  ...[
    "@types/http-link-header",
    "@types/jmespath",
    "@types/js-yaml",
    "@types/mustache",
    "@types/node",
    "ajv",
    "esbuild",
    "http-link-header",
    "jmespath",
    "js-tokens",
    "js-yaml",
    "minisearch",
    "mustache",
    "tsx",
    "url-template",
    "zod",
  ],
] as (keyof typeof VERSIONS)[];
const DRIVER_PACKAGES = ["@types/pg", "@types/pg-cursor", "mysql2", "pg", "pg-cursor"] as const;

export function runtimeManifest(withDrivers: boolean): JsonObject {
  const dependencies = Object.fromEntries(
    [...RUNTIME_PACKAGES, ...(withDrivers ? DRIVER_PACKAGES : [])].sort().map((name) => [name, VERSIONS[name]]),
  );
  return {
    name: RUNTIME_PACKAGE,
    version: packageJson.version,
    private: true,
    license: "MIT",
    type: "module",
    dependencies,
  };
}

/** server.json, for the MCP registry. */
export function registryManifest(definition: Definition, identity: PackageIdentity): JsonObject {
  const description = summary(definition).replace(/\s+/g, " ");
  const environmentVariables = exportedEnv(definition).map((variable) => ({
    name: variable.name,
    description: variable.description,
    isRequired: isRequired(variable),
    isSecret: isSecret(variable),
    default: variable.default,
  }));
  return {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: registryName(definition, identity),
    description: description.length > 100 ? `${description.slice(0, 99).replace(/\p{Cs}$/u, "")}…` : description,
    version: identity.version,
    packages: [
      {
        registryType: "npm",
        identifier: identity.name,
        version: identity.version,
        transport: { type: "stdio" },
        environmentVariables,
      },
    ],
  };
}

/** manifest.json of an MCPB bundle, which Claude Desktop installs. */
export function bundleManifest(definition: Definition, identity: PackageIdentity): JsonObject {
  const [{ tools = [], prompts = [] }, env] = [onlyListed(definition), exportedEnv(definition)];
  const settings = env.map((variable) => [
    variable.name,
    {
      type: "string",
      title: variable.name,
      description: variable.description ?? variable.name,
      sensitive: isSecret(variable),
      required: isRequired(variable),
      // With no default, a setting that is left blank would reach the server as its placeholder.
      default: isRequired(variable) ? undefined : (variable.default ?? ""),
    },
  ]);
  return {
    manifest_version: "0.3",
    name: commandName(identity),
    display_name: definition.title,
    version: identity.version,
    description: summary(definition),
    author: { name: /^@(.*)\//.exec(identity.name)?.[1] ?? `The authors of ${definition.name}` },
    license: definition.package?.license,
    server: {
      type: "node",
      entry_point: "dist/cli.js",
      mcp_config: {
        command: "node",
        args: [`\${__dirname}/dist/cli.js`],
        env: Object.fromEntries(env.map(({ name }) => [name, `\${user_config.${name}}`])),
      },
    },
    tools: tools.map(({ name, description }) => ({ name, description })),
    prompts_generated: prompts.length > 0,
    compatibility: { runtimes: { node: ">=20.19.0" } },
    user_config: Object.fromEntries(settings),
  };
}
