import { specTypeSchemas } from "@modelcontextprotocol/server";
import { type Issue, pointer } from "../definition/json";
import type { Item, ItemList, Tool } from "../definition/types";

/** Annotations are free in a definition, but a client refuses a whole list if one has the wrong type. */
export function annotationFaults(list: ItemList, item: Item): Issue[] {
  const { annotations } = item as Tool;
  if (!annotations) return [];
  const shape = list === "tools" ? specTypeSchemas.ToolAnnotations : specTypeSchemas.Annotations;
  return (shape["~standard"].validate(annotations).issues ?? []).map(({ path = [], message }) => ({
    path: pointer("annotations", ...path.map(String)),
    message: `In the annotations, ${path.map(String).join(".")}: ${message}.`,
  }));
}
