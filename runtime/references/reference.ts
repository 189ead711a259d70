export type ReferenceKind = "input" | "variable" | "api" | "file" | "tool" | "resource" | "prompt";

/** A field that lies deeper than this inside an input is not followed. */
export const MOST_NESTED = 8;

/** A name as it is written somewhere in a text. */
export interface Mention {
  kind: ReferenceKind;
  /** An input's name is empty where all the inputs are passed on together. A resource may be named by its URI. */
  name: string;
  /** For a field inside an input, the names that lead to it. */
  within?: string[];
  /** For an input that is given to another tool with `ctx.call`, that tool's name. */
  ofTool?: string;
  /** The whole of it as the author wrote it, such as {{args.id}}. */
  written: string;
  /** A rename follows it, but it is no fault if it names nothing. */
  lenient?: boolean;
  /** The characters that a rename replaces. Without a span, that is the whole text. */
  span?: [start: number, end: number];
  /** What replaces them, or undefined if this place cannot hold that name. Without it, the name is written as it is. */
  spell?(name: string): string | undefined;
}

/** A mention, with its place in the body of a part. */
export interface Reference extends Mention {
  path: string[];
  /** The name is the key at the end of `path`, and not the text there. */
  isKey?: boolean;
}
