/**
 * The number of the interface between a bundle and the runtime. Published bundles are stored and later run on newer
 * runtimes, so a change here needs a new number, and the runtime must go on loading the old ones.
 */
export const BUNDLE_INTERFACE = 1;

/** What a bundle exports. */
export interface BundleModule {
  bundleInterface: number;
  /** By file path. Nothing of a file runs until its loader is called. */
  handlers: Map<string, () => Promise<{ default: unknown }>>;
}

export interface SourceLocation {
  file: string;
  /** Both count from 1. */
  line: number;
  column: number;
}

export interface BuildError extends SourceLocation {
  message: string;
  /** An imported package that is not among the dependencies. */
  missingPackage?: string;
}

export function describeBuildError({ file, line, column, message }: BuildError): string {
  return `${file}:${line}:${column}: ${message}`;
}

/** One line of a stack trace, in the author's own files. */
export interface Frame extends SourceLocation {
  name?: string;
}
