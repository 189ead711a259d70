import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { log } from "@/lib/base/log";
import { packageRoot } from "@/lib/base/package-root";
import { denoArguments, denoBinary, denoEnvironment } from "./deno";

/** V8 takes a cache only under the flags that it was made with, but the memory limit may differ. */
const ARGUMENTS = denoArguments(512 * 1024 * 1024);

const readSource = (): Buffer =>
  Buffer.concat([readFileSync(join(packageRoot, "dist/sandbox-runtime.js")), Buffer.of(0)]);

/** The name depends on the source, of which V8 itself compares only the length. */
function cacheFile(source: Buffer): string {
  const key = createHash("sha256").update(denoBinary()).update(source).digest("hex").slice(0, 16);
  return join(packageRoot, `dist/sandbox-runtime-${key}.cache`);
}

async function makeCache(source: Buffer): Promise<Buffer> {
  const options = { env: denoEnvironment(), encoding: "buffer", maxBuffer: 64 * 1024 * 1024 } as const;
  const making = promisify(execFile)(denoBinary(), ARGUMENTS, options);
  making.child.stdin?.on("error", () => {}).end(source);
  return (await making).stdout;
}

/** The build calls this. The npm package leaves the file out, since it suits only one platform's Deno. */
export async function saveCache(): Promise<void> {
  const source = readSource();
  writeFileSync(cacheFile(source), await makeCache(source));
}

/** What runtime/entries/sandbox/boot.ts reads: the runtime, and its code cache as soon as there is one. */
export class RuntimeImage {
  bytes: Buffer;

  constructor(source = readSource()) {
    this.bytes = source;
    const append = (cache: Buffer): void => {
      this.bytes = Buffer.concat([source, cache]);
    };
    const saved = cacheFile(source);
    if (existsSync(saved)) append(readFileSync(saved));
    else
      makeCache(source).then(append, (error) => log.error({ err: error }, "Deno could not run the sandbox's runtime"));
  }
}
