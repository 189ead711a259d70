// Monaco's TypeScript worker, with one change. The studio's build bundles it.

// @ts-expect-error Monaco publishes no types for its workers.
import { TypeScriptWorker } from "monaco-editor/languages/features/typescript/ts.worker.js";

const { getScriptVersion } = TypeScriptWorker.prototype;

/**
 * Every new model is version 1, so a file would be checked as the last file at its path was, such as another server's.
 * Its text is the version instead.
 */
TypeScriptWorker.prototype.getScriptVersion = function (name: string): string {
  const snapshot = name.startsWith("file:///src/") ? this.getScriptSnapshot(name) : undefined;
  return snapshot ? snapshot.getText(0, snapshot.getLength()) : getScriptVersion.call(this, name);
};
