import { setImmediate } from "node:timers/promises";
import { buildBundle } from "../bundle/build";
import { describeBuildError } from "../bundle/interface";
import type { Sources } from "../bundle/sources";
import { own, pointer } from "../definition/json";
import type { Part } from "../definition/rows";
import { testIssues } from "../definition/saved-test";
import { skillFolderOf } from "../definition/skill-files";
import { type Definition, type Item, itemsOf, servedItems, type Tool } from "../definition/types";
import type { ViewKit } from "../views/view-kit";
import { annotationFaults } from "./annotation-faults";
import { evalProblems } from "./eval-problems";
import { serverHostProblems, toolHostProblems } from "./host-problems";
import { apiProblems, itemProblems } from "./item-problems";
import type { Problem } from "./problem";
import { codeProblems, unusedInputs } from "./reference-problems";
import { searchProblems } from "./search-problems";
import { skillProblems } from "./skill-problems";
import { taskProblems } from "./task-problems";
import { viewProblems } from "./view-problems";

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

function within(at: string, { fix, ...problem }: Problem): Problem {
  const changes = fix?.changes.map((change) => ({ ...change, path: at + change.path })) ?? [];
  return { ...problem, path: at + problem.path, ...(fix && { fix: { ...fix, changes } }) };
}

/** The warnings that take reading the code. It pauses now and then, since the studio's thread serves calls too. */
async function readingProblems(definition: Definition, faults: Analysis["faults"]): Promise<Problem[]> {
  const files = new Map<string, { file: Part<"files">; handled: Item[] }>();
  // A skill's scripts run at the host, if anywhere.
  for (const [path, source] of Object.entries(definition.files ?? {}))
    if (!skillFolderOf(definition, path))
      files.set(path, { file: { kind: "files", body: { path, source } }, handled: [] });
  const items = servedItems(definition);
  const fileOf = ({ handler }: Item) => (handler.type === "code" ? files.get(handler.file) : undefined);
  for (const { item } of items) fileOf(item)?.handled.push(item);
  // What is switched off is not checked, and so neither is its code.
  for (const { item } of itemsOf(definition))
    if (fileOf(item)?.handled.length === 0) files.delete(fileOf(item)?.file.body.path ?? "");

  const problems: Problem[] = [];
  let pausedAt = performance.now();
  for (const { file, handled } of files.values()) {
    problems.push(...codeProblems(file, handled, definition));
    if (performance.now() - pausedAt < 5) continue;
    await setImmediate();
    pausedAt = performance.now();
  }
  for (const { list, index, item } of items.filter(
    ({ list, index }) => list === "tools" && !faults[pointer(list, index)],
  ))
    problems.push(
      ...unusedInputs(item as Tool, fileOf(item)?.file).map((problem) => within(pointer(list, index), problem)),
    );
  return problems;
}

const mayCallTools = (source: string): boolean => /\.call\b|[{,]\s*call\s*[,}:]/.test(source);

/** With `only`, the bundle holds no other tool's code, and most warnings are not looked for. */
export async function analyse(
  definition: Definition,
  installed?: Sources["installed"],
  only?: string[],
  viewKit?: () => Promise<ViewKit>,
): Promise<Analysis> {
  // Which tools code will call is known only when it runs.
  const built = only && Object.values(definition.files ?? {}).some(mayCallTools) ? undefined : only;
  const { errors, ...bundle } = await buildBundle(
    {
      ...definition,
      tools: definition.tools?.filter(
        ({ name, aliases = [] }) => built?.some((each) => each === name || aliases.includes(each)) ?? true,
      ),
    },
    installed,
    viewKit,
  );
  const analysis: Analysis = {
    ...bundle,
    problems: [...apiProblems(definition), ...serverHostProblems(definition)],
    faults: {},
  };
  for (const { list, index, item } of servedItems(definition)) {
    const annotations = annotationFaults(list, item).map((issue): Problem => ({ severity: "error", ...issue }));
    const hosts = list === "tools" && !only ? toolHostProblems(item as Tool, definition) : [];
    const extensions =
      list === "tools"
        ? [
            ...taskProblems(item as Tool, definition),
            ...viewProblems(item as Tool, definition),
            ...searchProblems(item as Tool, definition),
          ]
        : [];
    for (const problem of [...itemProblems(item, list, definition), ...extensions, ...annotations, ...hosts]) {
      analysis.problems.push(within(pointer(list, index), problem));
      if (problem.severity === "error") analysis.faults[pointer(list, index)] ??= problem.message;
    }
  }
  if (!only)
    analysis.problems.push(...(await readingProblems(definition, analysis.faults)), ...skillProblems(definition));
  const names = new Set(itemsOf(definition).flatMap(({ item }) => [item.name, ...((item as Tool).aliases ?? [])]));
  for (const [index, test] of (definition.tests ?? []).entries()) {
    const subject = test.tool ?? test.prompt;
    const absent =
      subject !== undefined && !names.has(subject as string) ? [{ path: "", message: `There is no ${subject}.` }] : [];
    for (const { path, message } of [...testIssues(test), ...absent].slice(0, 1))
      analysis.problems.push({
        severity: "warning",
        path: pointer("tests", index) + path,
        message: `This test cannot run. ${`${path.slice(1)} ${message}`.trim()}`,
      });
  }
  analysis.problems.push(...evalProblems(definition));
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
