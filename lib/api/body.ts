import type * as z from "zod";
import { issuesError, StudioError } from "@/lib/errors";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { shapeIssues } from "@/runtime/definition/validate";

/** Refuses by the declared length before reading anything, and otherwise as soon as the limit is passed. */
export async function readBytes(request: Request, limit: number = limits.definitionBytes): Promise<Buffer> {
  const tooLarge = (): StudioError =>
    new StudioError("too_large", `The request is larger than the limit of ${mebibytes(limit)}.`);
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function decodeText(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw issuesError("invalid", `${what} cannot be read.`, [{ path: "", message: "Save it as UTF-8 text." }]);
  }
}

export function parseJson(bytes: Uint8Array, what: string): unknown {
  const text = decodeText(bytes, what);
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = (error as Error).message.replace(/at position (\d+).*/, (_all, position) => {
      const lines = text.slice(0, Number(position)).split("\n");
      return `at line ${lines.length}, column ${(lines.at(-1) as string).length + 1}`;
    });
    throw issuesError("invalid", `${what} is not valid JSON.`, [{ path: "", message }]);
  }
}

export async function readJson(request: Request): Promise<unknown> {
  return parseJson(await readBytes(request), "The body");
}

export function checkShape<T>(shape: z.ZodType<T>, input: unknown): T {
  const issues = shapeIssues(shape, input);
  if (issues.length > 0) throw issuesError("invalid", "The request was refused.", issues);
  return input as T;
}

/** An empty body counts as `{}`. */
export async function readBody<T>(request: Request, shape: z.ZodType<T>, limit = 1024 * 1024): Promise<T> {
  const bytes = await readBytes(request, limit);
  return checkShape(shape, bytes.length === 0 ? {} : parseJson(bytes, "The body"));
}

export function readQuery<T>(request: Request, shape: z.ZodType<T>): T {
  const query = Object.fromEntries(new URL(request.url).searchParams);
  return shape.parse(checkShape(shape, query));
}
