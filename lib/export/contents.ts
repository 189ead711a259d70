import type { VersionContent } from "@/lib/db/versions";
import { readDrivers } from "@/lib/sandbox/drivers";
import { declarations } from "@/runtime/definition/declarations";
import type { PackageIdentity } from "@/runtime/definition/package-identity";
import { jsonFile } from "@/runtime/definition/text";
import { type Definition, needsExtras, needsSqlDrivers, wrapsMcp } from "@/runtime/definition/types";
import { distFiles } from "@/runtime/project/dist-files";
import { authoringPath, definitionFiles, SOURCES, TYPES } from "@/runtime/project/layout";
import { noticesFile } from "@/runtime/project/notices";
import { BOOKKEEPING } from "@/runtime/project/review-layout";
import type { Files } from "./archives";
import { readKit } from "./kit";
import { packageManifest, projectManifest, registryManifest, reviewManifest, runtimeManifest } from "./manifests";
import { packedRuntime } from "./packed-runtime";
import { readme } from "./readme";
import { fileHashes, OTHERS_FILE, partHashes, SYNC_FILE, type SyncState } from "./sync-state";

const DOCKERFILE = `FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm install && npm run build

FROM node:22-slim
WORKDIR /home/node
COPY --from=build /app/package.json /app/NOTICES.md ./
COPY --from=build /app/dist dist
USER node
EXPOSE 3000
# It refuses to start on this address unless MCP_BEARER_TOKEN is set.
CMD ["node", "dist/cli.js", "--http", "--host", "0.0.0.0"]
`;

const IGNORED = "node_modules\n/dist\n.env\n*.tgz\n";

const TSCONFIG = {
  compilerOptions: {
    target: "ES2023",
    module: "preserve",
    types: ["node"],
    strict: true,
    noImplicitAny: false,
    allowJs: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    noEmit: true,
    jsx: "react-jsx",
    paths: { mortise: [`./${TYPES}`] },
  },
  include: ["src", TYPES],
};

/** A built package. */
export function packageFiles(
  definition: Definition,
  identity: PackageIdentity,
  bundle: Pick<VersionContent, "code" | "notices" | "lockfile">,
): Files {
  const kit = readKit();
  // Both drivers, since only the URL that the package is given will tell which database it is.
  const usesSql = needsSqlDrivers(definition);
  const drivers = {
    ...readDrivers(usesSql ? ["postgres", "mysql"] : []),
    ...readDrivers(wrapsMcp(definition) ? ["mcp"] : []),
  };
  return {
    "package.json": jsonFile(packageManifest(definition, identity)),
    "README.md": readme(definition, identity, "package"),
    "NOTICES.md": noticesFile([
      ...kit.notices,
      ...(needsExtras(definition) ? kit.extraNotices : []),
      ...(usesSql ? kit.driverNotices : []),
      ...(wrapsMcp(definition) ? kit.mcpNotices : []),
      ...bundle.notices,
    ]),
    "server.json": jsonFile(registryManifest(definition, identity)),
    ...distFiles(
      definition,
      identity,
      { runtime: needsExtras(definition) ? kit.codeWithExtras : kit.code, handlers: bundle.code, drivers },
      JSON.parse(bundle.lockfile ?? "null"),
    ),
  };
}

/** A project folder that builds that package by itself. */
export function projectFiles(definition: Definition, identity: PackageIdentity, lockfile: string | undefined): Files {
  const kit = readKit();
  const generated = {
    "package.json": jsonFile(projectManifest(definition, identity)),
    // It pins the author's packages. The first `npm install` adds the runtime's.
    ...(lockfile && { "package-lock.json": lockfile }),
    "README.md": readme(definition, identity, "project"),
    "NOTICES.md": noticesFile(kit.notices),
    "server.json": jsonFile(registryManifest(definition, identity)),
    "tsconfig.json": jsonFile(TSCONFIG),
    [TYPES]: declarations(definition, authoringPath(false)),
    Dockerfile: DOCKERFILE,
    ".dockerignore": `${IGNORED}.git\n`,
    ".gitignore": IGNORED,
    // The drivers are always there, so that an `sql` handler can be added later. Only a server that has one bundles them.
    "runtime/package.json": jsonFile(runtimeManifest(true)),
    ...kit.sources,
  };
  return withSource(definition, false, generated);
}

/** A project folder in the layout for review. It leaves out what each build writes. */
export async function reviewFiles(
  definition: Definition,
  identity: PackageIdentity,
  lockfile: string | undefined,
): Promise<Files> {
  const runtime = await packedRuntime(needsSqlDrivers(definition));
  const generated = {
    "package.json": jsonFile(reviewManifest(definition, identity, runtime.path)),
    ...(lockfile && { "package-lock.json": lockfile }),
    "README.md": readme(definition, identity, "review"),
    "server.json": jsonFile(registryManifest(definition, identity)),
    "tsconfig.json": jsonFile(TSCONFIG),
    [TYPES]: declarations(definition, authoringPath(true)),
    Dockerfile: DOCKERFILE,
    ".dockerignore": `${IGNORED}.git\n`,
    ".gitignore": `${IGNORED.replace("*.tgz", "/*.tgz")}/${TYPES}\n/NOTICES.md\n/${OTHERS_FILE}\n`,
    // GitHub folds such files in a pull request.
    ".gitattributes": `${BOOKKEEPING}** linguist-generated\n${SYNC_FILE} linguist-generated\n`,
  };
  return { ...withSource(definition, true, generated), [runtime.path]: runtime.bytes };
}

function withSource(definition: Definition, isForReview: boolean, generated: Record<string, string>): Files {
  const state: SyncState = { parts: partHashes(definition), generated: fileHashes(Object.entries(generated)) };
  return {
    ...definitionFiles(definition, isForReview),
    ...Object.fromEntries(Object.entries(definition.files ?? {}).map(([path, source]) => [SOURCES + path, source])),
    ...generated,
    [SYNC_FILE]: jsonFile(state),
  };
}
