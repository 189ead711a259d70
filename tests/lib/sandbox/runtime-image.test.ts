import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { denoArguments, denoBinary, denoEnvironment } from "@/lib/sandbox/deno";
import { CACHE_FILE, RuntimeImage } from "@/lib/sandbox/runtime-image";
import { removeDir, tempDir } from "../../support/studio";

const dir = tempDir();
afterAll(() => removeDir(dir));

const hasCache = ({ bytes }) => bytes.indexOf(0) + 1 < bytes.length;

/** V8 falls back on the source without a word, so only this shows that a cache is of any use. */
function isRejected(bytes, megabytes = 512) {
  const source = `import { readFileSync } from "node:fs";
    import { Script } from "node:vm";
    const input = readFileSync(0);
    const end = input.indexOf(0);
    console.log(new Script(String(input.subarray(0, end)), { cachedData: input.subarray(end + 1) }).cachedDataRejected);`;
  writeFileSync(join(dir, "check.js"), source);
  const args = denoArguments(megabytes * 1024 * 1024).with(-1, join(dir, "check.js"));
  return JSON.parse(execFileSync(denoBinary(), args, { env: denoEnvironment(), input: bytes }));
}

test("the build's code cache is there at once, and suits any memory limit", () => {
  const image = new RuntimeImage();
  expect([hasCache(image), isRejected(image.bytes), isRejected(image.bytes, 128)]).toEqual([true, false, false]);
  expect(isRejected(Buffer.concat([Buffer.from(" "), image.bytes]))).toBe(true);
});

test("a damaged cache is made anew, and so is that of another source of the same length", async () => {
  const { bytes } = new RuntimeImage();
  const source = String(bytes.subarray(0, bytes.indexOf(0) + 1));
  writeFileSync(join(dir, "damaged"), readFileSync(CACHE_FILE).fill(0, 100_000, 104_096));
  const images = [
    new RuntimeImage(Buffer.from(source), join(dir, "damaged")),
    new RuntimeImage(Buffer.from(source.replace('"use strict"', "'use strict'"))),
  ];
  expect(images.map(hasCache)).toEqual([false, false]);
  await expect.poll(() => images.map(hasCache)).toEqual([true, true]);
  expect(images.map(({ bytes }) => isRejected(bytes))).toEqual([false, false]);
});
