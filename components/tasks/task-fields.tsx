import type { ReactNode } from "react";
import { useUndoable } from "@/components/draft/use-undoable";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field, Select } from "@/components/ui/inputs";
import { limits } from "@/runtime/definition/limits";
import type { TaskOptions, Tool } from "@/runtime/definition/types";
import { readDuration, writeDuration } from "./durations";

interface TaskFieldsProps {
  tool: Tool;
  set(fields: Partial<Tool>): void;
}

/** What a tool gets when it is first sent to the background. */
export const inBackground = ({ timeoutMs = 3_600_000 }: Tool): Partial<Tool> => ({ task: { poll: true }, timeoutMs });

export function TimeLimit({ tool: { task, timeoutMs }, set }: TaskFieldsProps): ReactNode {
  const most = task ? limits.maxTaskMs : limits.maxTimeoutMs;
  const fault = (text: string): string | undefined =>
    text.trim() === "" || (readDuration(text) >= 1 && readDuration(text) <= most)
      ? undefined
      : `Enter a time such as 90 s or 10 min, up to ${writeDuration(most)}.`;
  return (
    <Field label="Time limit" className="w-36">
      {(id) => (
        <CheckedInput
          keepAs="timeoutMs"
          id={id}
          placeholder="The server's"
          value={timeoutMs === undefined ? "" : writeDuration(timeoutMs)}
          fault={fault}
          onChange={(text) => set({ timeoutMs: readDuration(text) || undefined })}
        />
      )}
    </Field>
  );
}

export function BackgroundTick({ tool, set }: TaskFieldsProps): ReactNode {
  const undoable = useUndoable();
  const timeoutMs = (tool.timeoutMs ?? 0) > limits.maxTimeoutMs ? undefined : tool.timeoutMs;
  return (
    <Checkbox
      checked={tool.task !== undefined}
      onChange={({ target }) =>
        target.checked
          ? set(inBackground(tool))
          : undoable(`${tool.name} no longer runs in the background`, () => set({ task: undefined, timeoutMs }))
      }
    >
      Runs in the background
    </Checkbox>
  );
}

const FOR_OTHERS: [label: string, options: TaskOptions][] = [
  ["Get an id to ask about", { poll: true }],
  ["Wait for the result", {}],
  ["Are refused", { required: true }],
];

export function TaskFields({ tool, set }: TaskFieldsProps): ReactNode {
  const { poll, required, ...rest } = tool.task ?? {};
  const tick = (key: "resume" | "askFirst", label: string, title: string): ReactNode => (
    <Checkbox
      title={title}
      checked={rest[key] === true}
      onChange={({ target }) => set({ task: { ...tool.task, [key]: target.checked || undefined } })}
    >
      {label}
    </Checkbox>
  );
  return (
    <fieldset
      aria-label="In the background"
      className="flex flex-wrap items-start gap-x-3 gap-y-1 rounded-md border px-3 py-2"
    >
      <TimeLimit tool={tool} set={set} />
      <Field label="Hosts without tasks">
        {(id) => (
          <Select
            id={id}
            value={poll ? 0 : required ? 2 : 1}
            onChange={({ target }) => set({ task: { ...rest, ...FOR_OTHERS[Number(target.value)]?.[1] } })}
          >
            {FOR_OTHERS.map(([label], index) => (
              <option key={label} value={index}>
                {label}
              </option>
            ))}
          </Select>
        )}
      </Field>
      <div className="flex basis-full flex-wrap gap-x-4">
        {tick("resume", "Goes on after a crash", "It starts again, and skips the ctx.once() steps that had finished.")}
        {(tool.handler.type === "code" || rest.askFirst) &&
          tick(
            "askFirst",
            "Starts at ctx.startTask()",
            "The code before that runs within the call, and can ask questions there.",
          )}
      </div>
    </fieldset>
  );
}
