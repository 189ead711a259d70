import { createHash } from "node:crypto";
import { jsonFile } from "@/runtime/definition/text";
import { BOOKKEEPING, RUNTIME_PACKAGE } from "@/runtime/project/review-layout";
import { toTarball } from "./archives";
import { readKit } from "./kit";
import { runtimeManifest } from "./manifests";

/** It runs one of the programs in runtime/project. */
const COMMAND = `#!/usr/bin/env node
import { register } from "tsx/esm/api";

register({ tsconfig: false });
await import(\`./runtime/project/\${process.argv[2]}.ts\`);
`;

export const isPackedRuntime = (path: string): boolean => /^\.mortise\/runtime-[\da-f]+\.tgz$/.test(path);

/** The runtime's source as an npm package. Its path changes with its contents, or npm would keep the one that it has. */
export async function packedRuntime(withDrivers: boolean): Promise<{ path: string; bytes: Uint8Array }> {
  const files = {
    "package.json": jsonFile({ ...runtimeManifest(withDrivers), bin: { [RUNTIME_PACKAGE]: "command.js" } }),
    "command.js": COMMAND,
    ...readKit().sources,
  };
  const hash = createHash("sha256").update(JSON.stringify(files)).digest("hex").slice(0, 12);
  return { path: `${BOOKKEEPING}runtime-${hash}.tgz`, bytes: await toTarball(files) };
}
