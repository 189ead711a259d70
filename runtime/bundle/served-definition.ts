import { withoutChecks } from "../definition/rows";
import { type Definition, hasTasks, type ServedDefinition } from "../definition/types";
import { APPS_EXTENSION } from "../definition/views";
import { searchTools } from "../search/search-tools";
import { SKILLS_EXTENSION, servedSkills } from "../skills/served-skills";
import { checkTool } from "../tasks/check-tool";
import { TASKS_EXTENSION } from "../tasks/task";
import { viewResources, withViewMeta } from "../views/served-views";

/** What is added comes last in each list, so the author's items keep their pointers. */
export function servedDefinition(whole: Definition): ServedDefinition {
  const { files: _files, skills: _skills, ...definition } = withoutChecks(whole);
  const [views, skills] = [viewResources(whole), servedSkills(whole)];
  const extensions = {
    ...(hasTasks(whole) && { [TASKS_EXTENSION]: {} }),
    ...(views.length > 0 && { [APPS_EXTENSION]: {} }),
    ...(skills.entries.length > 0 && { [SKILLS_EXTENSION]: { directoryRead: true } }),
  };
  const hasExtensions = Object.keys(extensions).length > 0;
  if (!hasExtensions && !whole.toolSearch) return definition;
  return {
    ...definition,
    tools: [
      ...(definition.tools ?? []).map((tool) => withViewMeta(tool, whole)),
      ...checkTool(whole),
      ...searchTools(whole),
    ],
    resources: [...(definition.resources ?? []), ...views, ...skills.resources],
    ...(hasExtensions && { extensions }),
    ...(skills.entries.length > 0 && { skillEntries: skills.entries }),
  };
}
