import type { Issue } from "./json";

/** A fault in what a person gave us, as opposed to one of ours. */
export class InputError extends Error {
  readonly issues: Issue[];

  constructor(fault: string | Issue[]) {
    const issues = typeof fault === "string" ? [{ path: "", message: fault }] : fault;
    super(issues.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("\n"));
    this.issues = issues;
  }
}

/** A byte-order mark is dropped, unless `keepMark` is set. */
export function decodeText(bytes: Uint8Array, what: string, keepMark = false): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepMark }).decode(bytes);
  } catch {
    throw new InputError(`${what} cannot be read. Save it as UTF-8 text.`);
  }
}

export function parseJson(bytes: Uint8Array, what: string): unknown {
  const text = decodeText(bytes, what);
  try {
    return JSON.parse(text);
  } catch (error) {
    const comment = [...text.matchAll(/"(?:[^"\\\n]|\\.)*"|(?<!:)\/\/.*|\/\*.*/g)].find(([token]) => token[0] === "/");
    if (comment) {
      const line = text.slice(0, comment.index).split("\n").length;
      throw new InputError(
        `${what} is not valid JSON: line ${line} has a comment, which JSON does not allow. Take out ${comment[0].slice(0, 40)}`,
      );
    }
    const reason = (error as Error).message.replace(/at position (\d+).*/, (_all, position) => {
      const lines = text.slice(0, Number(position)).split("\n");
      return `at line ${lines.length}, column ${(lines.at(-1) as string).length + 1}`;
    });
    throw new InputError(`${what} is not valid JSON: ${reason}`);
  }
}

export function jsonFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
