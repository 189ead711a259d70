import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { extract } from "tar-stream";
import { fromBufferPromise } from "yauzl";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { isLitter } from "@/runtime/project/layout";

const MOST_ENTRIES = 100_000;

interface Entry {
  name: string;
  kind: "file" | "folder" | "link";
  size: number;
  read(): Promise<Buffer>;
}

const tooLarge = (): StudioError =>
  new StudioError("too_large", `The archive unpacks to more than the limit of ${mebibytes(limits.unpackedBytes)}.`);

async function* zipEntries(bytes: Buffer): AsyncGenerator<Entry> {
  // Names are read as UTF-8 whatever the zip's flag says, since macOS and Linux write that and do not set it.
  const zip = await fromBufferPromise(bytes, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString();
    const isLink = ((entry.externalFileAttributes >>> 16) & 0o170000) === 0o120000;
    yield {
      name,
      kind: isLink ? "link" : /[/\\]$/.test(name) ? "folder" : "file",
      size: entry.uncompressedSize,
      async read() {
        if (entry.isEncrypted())
          throw new StudioError("invalid", "The archive has a password. Make it again without one.");
        // yauzl fails a stream that runs past the size that was declared.
        return buffer(await zip.openReadStreamPromise(entry));
      },
    };
  }
}

async function* tarEntries(bytes: Buffer, gzipped: boolean): AsyncGenerator<Entry> {
  const source = gzipped
    ? Readable.from([bytes]).pipe(createGunzip({ chunkSize: 256 * 1024 }))
    : Readable.from([bytes]);
  const tar = extract();
  // What is passed over must be unpacked all the same, so that has a bound too.
  let unpacked = 0;
  source.on("error", (error) => tar.destroy(error)).pipe(tar as unknown as NodeJS.WritableStream);
  source.on("data", (chunk: Buffer) => {
    unpacked += chunk.length;
    if (unpacked > 4 * limits.unpackedBytes) tar.destroy(tooLarge());
  });
  try {
    for await (const entry of tar) {
      const { name, type, size = 0 } = entry.header;
      const kind = type === "file" || type === "contiguous-file" ? "file" : type === "directory" ? "folder" : "link";
      yield { name, kind, size, read: () => buffer(entry) };
      entry.resume();
    }
  } finally {
    source.destroy();
  }
}

/** Undefined if the bytes are not an archive. */
function entriesOf(bytes: Buffer): AsyncGenerator<Entry> | undefined {
  const hasMark = (mark: string, at = 0): boolean => bytes.toString("latin1", at, at + mark.length) === mark;
  if (hasMark("PK")) return zipEntries(bytes);
  if (hasMark("\x1f\x8b")) return tarEntries(bytes, true);
  return hasMark("ustar\0", 257) || hasMark("ustar  \0", 257) ? tarEntries(bytes, false) : undefined;
}

function safePath(name: string): string {
  const path = name.replaceAll("\\", "/");
  if (/^(\/|[a-z]:)|(^|\/)\.\.(\/|$)/i.test(path)) {
    throw new StudioError("invalid", `The archive has a path that leads outside it: ${name}`);
  }
  return path
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
    .join("/");
}

/** The files of a zip or a tarball, in memory: nothing is written or run. Undefined if it is neither. */
export async function readArchive(bytes: Buffer): Promise<Map<string, Buffer> | undefined> {
  const entries = entriesOf(bytes);
  if (!entries) return undefined;
  const files = new Map<string, Buffer>();
  let [count, total] = [0, 0];
  try {
    for await (const { name, kind, size, read } of entries) {
      if (++count > MOST_ENTRIES)
        throw new StudioError("too_large", "The archive has more than the limit of 100,000 entries.");
      const path = safePath(name);
      if (kind === "folder" || isLitter(path)) continue;
      if (kind === "link")
        throw new StudioError("invalid", `The archive has a link, where only files are allowed: ${path}`);
      if (files.has(path)) throw new StudioError("invalid", `The archive has two files named ${path}.`);
      total += size;
      if (total > limits.unpackedBytes) throw tooLarge();
      files.set(path, await read());
    }
  } catch (error) {
    throw isStudioError(error)
      ? error
      : new StudioError("invalid", `The archive is damaged: ${(error as Error).message}`);
  }
  return files;
}
