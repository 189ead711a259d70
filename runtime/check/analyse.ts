import { buildBundle } from "../bundle/build";
import { describeBuildError } from "../bundle/interface";
import type { Sources } from "../bundle/sources";
import { own, pointer } from "../definition/json";
import { type Definition, itemsOf } from "../definition/types";
import { annotationFaults } from "./annotation-faults";
import { apiProblems, itemProblems } from "./item-problems";
import type { Problem } from "./problem";

/** A definition, built and checked. */
export interface Analysis {
  code: string;
  sourceMap: string;
  /** The files of npm packages that went into `code`. */
  packageFiles: string[];
  problems: Problem[];
  /** For each item that cannot run, by its pointer, the reason. */
  faults: Record<string, string>;
}

export async function analyse(definition: Definition, installed?: Sources["installed"]): Promise<Analysis> {
  const { errors, ...bundle } = await buildBundle(definition, installed);
  const analysis: Analysis = { ...bundle, problems: [...apiProblems(definition)], faults: {} };
  for (const { list, index, item } of itemsOf(definition)) {
    const annotations = annotationFaults(list, item).map((issue): Problem => ({ severity: "error", ...issue }));
    for (const problem of [...itemProblems(item, definition), ...annotations]) {
      analysis.problems.push({ ...problem, path: pointer(list, index) + problem.path });
      if (problem.severity === "error") analysis.faults[pointer(list, index)] ??= problem.message;
    }
  }
  for (const error of errors) {
    const { message: _, missingPackage, ...location } = error;
    if (error.file.startsWith("node_modules/"))
      analysis.problems.push({ severity: "error", path: "/dependencies", message: describeBuildError(error) });
    // A missing file is reported on the item that names it.
    if (own(definition.files, error.file) === undefined) continue;
    const path = pointer("files", error.file);
    analysis.problems.push({ severity: "error", path, message: describeBuildError(error), location, missingPackage });
  }
  return analysis;
}
