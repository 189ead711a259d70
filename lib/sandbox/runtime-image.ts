import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { log } from "@/lib/base/log";
import { packageRoot } from "@/lib/base/package-root";
import packageJson from "@/package.json" with { type: "json" };
import { denoArguments, denoBinary, denoEnvironment } from "./deno";

/** It holds a checksum and then the cache. The npm package leaves it out, since it suits only one platform's Deno. */
export const CACHE_FILE = join(packageRoot, "dist/sandbox-runtime.cache");
const CHECKSUM_BYTES = 32;

/** V8 takes a cache only under the flags that it was made with, but the memory limit may differ. */
const ARGUMENTS = denoArguments(512 * 1024 * 1024);

const readSource = (): Buffer =>
  Buffer.concat([readFileSync(join(packageRoot, "dist/sandbox-runtime.js")), Buffer.of(0)]);

/** V8 itself compares only the length of the source, and crashes on a damaged cache. */
function checksum(source: Buffer, cache: Buffer): Buffer {
  const deno = `${packageJson.dependencies.deno} ${process.platform} ${process.arch}`;
  return createHash("sha256").update(deno).update(source).update(cache).digest();
}

async function makeCache(source: Buffer): Promise<Buffer> {
  const options = { env: denoEnvironment(), encoding: "buffer", maxBuffer: 64 * 1024 * 1024 } as const;
  const making = promisify(execFile)(denoBinary(), ARGUMENTS, options);
  making.child.stdin?.on("error", () => {}).end(source);
  return (await making).stdout;
}

/** The build calls this, so that a studio need not make the cache at each start. */
export async function saveCache(): Promise<void> {
  const source = readSource();
  const cache = await makeCache(source);
  writeFileSync(CACHE_FILE, Buffer.concat([checksum(source, cache), cache]));
}

function savedCache(source: Buffer, file: string): Buffer | undefined {
  if (!existsSync(file)) return undefined;
  const saved = readFileSync(file);
  const cache = saved.subarray(CHECKSUM_BYTES);
  return checksum(source, cache).equals(saved.subarray(0, CHECKSUM_BYTES)) ? cache : undefined;
}

/** What runtime/entries/sandbox/boot.ts reads: the runtime, and its code cache as soon as there is one. */
export class RuntimeImage {
  bytes: Buffer;

  constructor(source = readSource(), cacheFile = CACHE_FILE) {
    this.bytes = source;
    const append = (cache: Buffer): void => {
      this.bytes = Buffer.concat([source, cache]);
    };
    const saved = savedCache(source, cacheFile);
    if (saved) append(saved);
    else
      makeCache(source).then(append, (error) => log.error({ err: error }, "Deno could not run the sandbox's runtime"));
  }
}
