import { requiredOf } from "../definition/arguments";
import { own, pointer } from "../definition/json";
import { listedInputs } from "../definition/listed-schemas";
import type { Definition, Tool } from "../definition/types";
import { viewUri } from "../definition/views";
import type { Problem } from "./problem";

/** Paths are within the tool. */
export function* viewProblems({ name, view }: Tool, definition: Definition): Generator<Problem> {
  if (!view) return;
  const uri = viewUri(definition.name, name);
  if (definition.resources?.some((each) => each.uri === uri))
    yield { severity: "error", path: "/view", message: `Its view is served at ${uri}, and a resource has that URI.` };
  if (view.type === "code" && !/\.(html?|[jt]sx?)$/.test(view.file))
    yield { severity: "error", path: "/view/file", message: "A view's file ends in .html, .tsx, .jsx, .ts or .js." };
  for (const [index, action] of (view.type === "table" ? (view.actions ?? []) : []).entries()) {
    const path = pointer("view", "actions", index);
    const tool = definition.tools?.find((each) => each.name === action.tool);
    const { visibility = ["app"] } = Object(tool?._meta?.ui);
    if (tool?.hidden || !String(visibility).includes("app"))
      yield {
        severity: "warning",
        path,
        message: `The button ${action.label} calls ${action.tool}, which views cannot call.`,
      };
    for (const input of requiredOf(tool && listedInputs(tool)).filter((each) => !own(action.arguments, each)))
      yield {
        severity: "warning",
        path,
        message: `The button ${action.label} gives ${action.tool} no ${input}, which it requires.`,
      };
  }
}
