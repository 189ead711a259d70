import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Frame } from "@/runtime/bundle/interface";
import { SOURCE } from "@/runtime/bundle/sources";

const BUNDLE_FRAME = /^\s*at (?:async )?(?:(.*?) \()?blob:\S*?:(\d+):(\d+)\)?$/;

/** Turns positions in a bundle into the author's own files and lines. */
export class StackResolver {
  readonly #sourceMap: string;
  #parsed: TraceMap | undefined;

  constructor(sourceMap: string) {
    this.#sourceMap = sourceMap;
  }

  /** Frames of the runtime, and of generated code, are left out. */
  frames(stack: string | undefined): Frame[] {
    return (stack ?? "").split("\n").flatMap((text): Frame[] => {
      const [, name, line, column] = (text.length < 1_000 && BUNDLE_FRAME.exec(text)) || [];
      if (!(Number(line) > 0 && Number(column) > 0)) return [];
      this.#parsed ??= new TraceMap(this.#sourceMap);
      const found = originalPositionFor(this.#parsed, { line: Number(line), column: Number(column) - 1 });
      if (!found.source?.startsWith(`${SOURCE}:`)) return [];
      const file = found.source.slice(SOURCE.length + 1);
      const authorsName = name && !/_default$|^(src|handler):/.test(name) ? name : undefined;
      return [{ file, line: found.line, column: found.column + 1, name: authorsName }];
    });
  }
}
