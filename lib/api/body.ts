import type * as z from "zod";
import { issuesError, refusingBadInput, StudioError } from "@/lib/base/errors";
import { withPause } from "@/lib/base/slices";
import { shapeIssues } from "@/runtime/definition/field-shapes";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { parseJson } from "@/runtime/definition/text";

/** Refuses by the declared length before reading anything, and otherwise as soon as the limit is passed. */
export async function readBytes(
  request: Request,
  limit: number = limits.definitionBytes,
  advice = "",
): Promise<Buffer> {
  const tooLarge = (): StudioError =>
    new StudioError("too_large", `The request is larger than the limit of ${mebibytes(limit)}. ${advice}`.trim());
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

function parseBody(bytes: Uint8Array): unknown {
  return refusingBadInput("The request was refused.", () => parseJson(bytes, "The body"));
}

export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request);
  return withPause(() => parseBody(bytes));
}

export function checkShape<T>(shape: z.ZodType<T>, input: unknown): T {
  const issues = shapeIssues(shape, input);
  if (issues.length > 0) throw issuesError("invalid", "The request was refused.", issues);
  return input as T;
}

/** An empty body counts as `{}`. */
export async function readBody<T>(request: Request, shape: z.ZodType<T>, limit = 1024 * 1024): Promise<T> {
  const bytes = await readBytes(request, limit);
  return checkShape(shape, bytes.length === 0 ? {} : parseBody(bytes));
}

export function readQuery<T>(request: Request, shape: z.ZodType<T>): T {
  const query = Object.fromEntries(new URL(request.url).searchParams);
  return shape.parse(checkShape(shape, query));
}
