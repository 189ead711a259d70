import type { Definition, Resource, Tool } from "../definition/types";
import { VIEW_MIME_TYPE, type View, viewModule, viewUri } from "../definition/views";

export const toolsWithViews = ({ tools = [] }: Definition): (Tool & { view: View })[] =>
  tools.filter((tool): tool is Tool & { view: View } => tool.view !== undefined && !tool.disabled);

/** What a host is told with the document. It blocks every origin that is not declared here. */
export const viewMeta = (view: View): { ui: object } => ({
  ui: { csp: (view.type === "code" && view.csp) || {}, prefersBorder: true },
});

/** Each view is a resource, open to those who may use its tool. */
export function viewResources(definition: Definition): Resource[] {
  return toolsWithViews(definition).map(({ name, aliases = [], view, hidden, groups }) => ({
    name: `${name} view`,
    description: `Shows the result of ${name}.`,
    uri: viewUri(definition.name, name),
    mimeType: VIEW_MIME_TYPE,
    _meta: viewMeta(view),
    hidden,
    groups,
    comesWith: [name, ...aliases],
    handler: { type: "code", file: viewModule(name) },
  }));
}

/** Older hosts read the second key. */
export function withViewMeta(tool: Tool, { name }: Definition): Tool {
  if (!tool.view) return tool;
  const resourceUri = viewUri(name, tool.name);
  return {
    ...tool,
    _meta: { ...tool._meta, ui: { ...Object(tool._meta?.ui), resourceUri }, "ui/resourceUri": resourceUri },
  };
}
