import type { ReactNode } from "react";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { withFields } from "@/components/items/item-edits";
import { readDuration, writeDuration } from "@/components/tasks/durations";
import { inBackground } from "@/components/tasks/task-fields";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field } from "@/components/ui/inputs";
import type { WaitUntil } from "@/runtime/definition/types";
import { Expression, type TabProps } from "./request-tabs";

export function WaitFields({ row, handler, set }: TabProps & { row: ItemRow }): ReactNode {
  const [{ store }, undoable, { waitUntil }] = [useServer(), useUndoable(), handler];
  const change = (fields: Partial<WaitUntil>): void => set({ waitUntil: { condition: "", ...waitUntil, ...fields } });
  // A job that is worth waiting for outlasts a call, and is not started again after a crash.
  const turnOn = (): void => {
    const asTask = row.kind === "tools" &&
      !row.body.task && { ...inBackground(row.body), task: { poll: true, resume: true } };
    store.edit(withFields(row, { ...asTask, handler: { ...handler, waitUntil: { condition: "status == 'done'" } } }));
  };
  return (
    <>
      <Checkbox
        checked={waitUntil !== undefined}
        onChange={({ target }) =>
          target.checked ? turnOn() : undoable("It no longer waits", () => set({ waitUntil: undefined }))
        }
      >
        The request starts a job. Wait for it.
      </Checkbox>
      {waitUntil && (
        <>
          <div className="grid grid-cols-2 gap-2">
            <Expression
              label="It is done when"
              placeholder="status == 'done'"
              value={waitUntil.condition}
              onChange={(condition = "") => change({ condition })}
            />
            <Expression
              label="Ask at"
              placeholder="/jobs/{id}"
              value={waitUntil.url}
              onChange={(url) => change({ url })}
            />
            <Expression
              label="Its progress is at"
              placeholder="not given"
              value={waitUntil.progress}
              onChange={(progress) => change({ progress })}
            />
            <Field label="Ask every">
              {(id) => (
                <CheckedInput
                  keepAs="everyMs"
                  id={id}
                  placeholder="2 s"
                  value={waitUntil.everyMs === undefined ? "" : writeDuration(waitUntil.everyMs)}
                  fault={(text) =>
                    text === "" || (readDuration(text) >= 100 && readDuration(text) <= 3_600_000)
                      ? undefined
                      : "Enter a time from 100 ms to 1 h."
                  }
                  onChange={(text) => change({ everyMs: readDuration(text) || undefined })}
                />
              )}
            </Field>
          </div>
          <p className="text-muted text-xs">
            {"{id}"} is read from the first answer. With no address, it follows that answer's Location, or repeats a
            GET. The rules under Answer apply to each answer.
          </p>
        </>
      )}
    </>
  );
}
