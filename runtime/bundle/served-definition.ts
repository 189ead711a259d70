import { type Definition, hasTasks, type ServedDefinition } from "../definition/types";
import { checkTool } from "../tasks/check-tool";
import { TASKS_EXTENSION } from "../tasks/task";

/** What is added comes last in each list, so the author's items keep their pointers. */
export function servedDefinition({ files: _files, tests: _tests, ...definition }: Definition): ServedDefinition {
  if (!hasTasks(definition)) return definition;
  const tools = [...(definition.tools ?? []), ...checkTool(definition)];
  return { ...definition, tools, extensions: { [TASKS_EXTENSION]: {} } };
}
