import { own } from "../definition/json";
import { limits } from "../definition/limits";
import type { Definition, Tool } from "../definition/types";
import { CHECK_TOOL } from "../tasks/task";
import type { Problem } from "./problem";

/** Paths are within the tool. */
export function* taskProblems(tool: Tool, { tools = [], files }: Definition): Generator<Problem> {
  const { name, aliases = [], task, timeoutMs = 0, handler } = tool;
  if (!task && timeoutMs > limits.maxTimeoutMs) {
    const message = `A time limit over ${limits.maxTimeoutMs / 60_000} minutes needs the tool to run in the background.`;
    const fix = { label: "Run it in the background", changes: [{ path: "/task", value: { poll: true } }] };
    yield { severity: "error", path: "/timeoutMs", message, fix };
  }
  if ([name, ...aliases].includes(CHECK_TOOL) && tools.some((each) => each.task?.poll && !each.disabled)) {
    const message = `Mortise adds a tool named ${CHECK_TOOL} for the tools that are polled. Rename this one.`;
    yield { severity: "error", path: "/name", message };
  }
  const source = handler.type === "code" ? (own(files, handler.file) ?? "") : "";
  if (task?.askFirst && !source.includes("startTask")) {
    const message = "It becomes a task only where its code calls ctx.startTask(), and its file does not.";
    yield { severity: "warning", path: "/task/askFirst", message };
  }
  const repeats =
    handler.type === "sql"
      ? handler.write
      : handler.type === "http" && !handler.waitUntil && /^(POST|PATCH)$/i.test(handler.method);
  if (task?.resume && repeats) {
    const message = "After a crash this runs again from the start, so its change may be made twice.";
    yield { severity: "warning", path: "/task/resume", message };
  }
}
