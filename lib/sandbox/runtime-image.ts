import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { log } from "@/lib/base/log";
import { packageRoot } from "@/lib/base/package-root";
import { denoArguments, denoBinary, denoEnvironment } from "./deno";

/** What runtime/entries/sandbox/boot.ts reads: the runtime, and its code cache as soon as that has been made. */
export class RuntimeImage {
  bytes = Buffer.concat([readFileSync(join(packageRoot, "dist/sandbox-runtime.js")), Buffer.of(0)]);

  /** V8 takes a cache only under the flags that it was made with, so each start of the studio makes its own. */
  constructor(memoryBytes: number) {
    const options = { env: denoEnvironment(), encoding: "buffer", maxBuffer: 64 * 1024 * 1024 } as const;
    const making = promisify(execFile)(denoBinary(), denoArguments(memoryBytes), options);
    making.child.stdin?.on("error", () => {}).end(this.bytes);
    making.then(
      ({ stdout }) => {
        this.bytes = Buffer.concat([this.bytes, stdout]);
      },
      (error) => log.error({ err: error }, "Deno could not run the sandbox's runtime"),
    );
  }
}
