import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { zipSync } from "fflate";
import { pack } from "tar-stream";

// Times and modes are fixed, so that the same files always give the same bytes.

export type Files = Record<string, string | Uint8Array>;

const modeOf = (path: string): number => (path === "dist/cli.js" ? 0o755 : 0o644);

export function toZip(files: Files): Uint8Array {
  // A zip holds local time, so this is the same in every time zone.
  const mtime = new Date(2020, 0, 1);
  const entries = Object.entries(files).map(([path, text]) => {
    const unixFile = { os: 3, attrs: ((0o100000 | modeOf(path)) << 16) >>> 0 };
    return [path, [Buffer.from(text), { mtime, ...unixFile }]];
  });
  return zipSync(Object.fromEntries(entries));
}

/** As npm packs one: everything is under package/. */
export function toTarball(files: Files): Promise<Uint8Array> {
  const tar = pack();
  const mtime = new Date("2020-01-01T00:00:00Z");
  for (const [path, text] of Object.entries(files))
    tar.entry({ name: `package/${path}`, mode: modeOf(path), mtime }, Buffer.from(text));
  tar.finalize();
  const gzip = createGzip();
  tar.pipe(gzip);
  return buffer(gzip);
}
