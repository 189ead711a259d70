import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ApiError, api } from "@/components/api/client";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { type ItemRow, newRowId } from "@/components/draft/edits";
import { namesOf } from "@/components/draft/names";
import { parseExactJson } from "@/components/playground/fields";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { useLeftovers, useUnfinished } from "@/components/ui/unfinished";
import { freeName } from "@/runtime/definition/names";
import { asData, type Observed, type SavedTest, type TestResult } from "@/runtime/definition/saved-test";
import { Difference, valueText } from "./difference";

const CHECKS = ["Exactly this", "Includes this", "Any result"] as const;

interface Composed {
  test: SavedTest;
  result: TestResult;
}

/** A call that has ended, in the playground or in the call log. */
export interface FinishedCall extends Pick<SavedTest, "resource" | "arguments" | "answers"> {
  row: ItemRow;
  observed: Observed;
  /** One for each round. */
  callIds: string[];
}

interface Form {
  call: FinishedCall;
  name: string;
  check: (typeof CHECKS)[number];
  text: string;
  live: boolean;
}

const KEPT_AS = "new test";

/** Brings back a dialog that had been typed in when the page was reloaded. */
export function ResumedTestDialog(): ReactNode {
  const { find } = useLeftovers();
  const [form, setForm] = useState(() => find<Form>(KEPT_AS));
  return form && <SaveTestDialog call={form.call} onClose={() => setForm(undefined)} />;
}

export function SaveTestDialog({ call, onClose }: { call: FinishedCall; onClose(): void }): ReactNode {
  const { name: server, store } = useServer();
  const { rows } = useDraft();
  const {
    row: { kind, body },
    observed,
    callIds,
    resource,
    answers = [],
  } = call;
  const came = observed.error ? observed.value : asData(observed.value);
  const [untouched] = useState<Form>(() => ({
    call,
    name: freeName(`${body.name} ${observed.error ? "fails" : "works"}`, namesOf(rows, "tests"), " "),
    check: CHECKS[0],
    text: valueText(came),
    live: body.handler.type === "sql",
  }));
  const [typed, setForm] = useUnfinished(KEPT_AS, untouched);
  // One for another call may have been left behind by the browser's Back.
  const form = typed.call.callIds.join() === callIds.join() ? typed : untouched;
  const { name, check, text, live } = form;
  const set = (fields: Partial<Form>): void => setForm({ ...form, ...fields });
  const { discard } = useLeftovers();
  const close = (): void => {
    discard(KEPT_AS);
    onClose();
  };

  const save = ({ test }: Composed): void => {
    store.edit({ id: newRowId(), kind: "tests", body: test });
    toast(`Saved "${test.name}" under Tests`);
    close();
  };
  const { mutate, reset, data, error, isPending } = useMutation<Composed, ApiError>({
    async mutationFn() {
      const value = check === "Any result" ? undefined : typeof came === "string" ? text : parseExactJson(text);
      const subject =
        kind === "resources" ? { resource } : { [kind.slice(0, -1)]: body.name, arguments: call.arguments };
      const expect = { error: observed.error || undefined, [check === "Exactly this" ? "equals" : "includes"]: value };
      const test = {
        name,
        ...subject,
        answers: answers.length > 0 ? answers : undefined,
        live: live || undefined,
        expect,
      };
      await store.flush();
      return api("POST", `/servers/${server}/test-recordings`, { test, callIds });
    },
    onSuccess(composed) {
      if (composed.result.status !== "failed") save(composed);
      else if (composed.result.needsLive) set({ live: true });
    },
  });
  const failed = data?.result.status === "failed" && data;
  return (
    <Dialog
      title="Save as test"
      lead="It replays this run from a recording of its requests, so it has no side effects. Publish runs it."
      wide
      sticky
      onClose={close}
    >
      <form
        className="space-y-4"
        onChange={reset}
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <Field label="Name">
          {(id) => <Input id={id} required value={name} onChange={({ target }) => set({ name: target.value })} />}
        </Field>
        <div className="space-y-1.5">
          <div className="flex items-center justify-between">
            <span className="font-medium text-muted text-xs">Expect {observed.error ? "an error" : "a result"}</span>
            <Segments
              label="What to expect"
              options={CHECKS}
              value={check}
              onChange={(next) => {
                set({ check: next });
                reset();
              }}
            />
          </div>
          {check !== "Any result" && (
            <Textarea
              aria-label="Expected"
              required={check === "Includes this"}
              spellCheck={false}
              className="font-mono text-xs"
              value={text}
              onChange={({ target }) => set({ text: target.value })}
            />
          )}
          {check === "Includes this" && (
            <p className="text-muted text-xs">Delete whatever changes from run to run, such as times and ids.</p>
          )}
        </div>
        <Checkbox checked={live} onChange={({ target }) => set({ live: target.checked })}>
          It needs the real database, store or network, so run it only when asked
        </Checkbox>
        {error && (
          <Notice tone="bad">
            {error instanceof SyntaxError ? `The expected value is not JSON: ${error.message}` : error.message}
          </Notice>
        )}
        {failed && (
          <>
            <Notice tone="warn">
              Its replay does not pass. {failed.result.message}{" "}
              {failed.result.needsLive
                ? "It is now marked to run only when asked."
                : "Expect less, or run it only when asked."}
            </Notice>
            <div className="max-h-48 overflow-y-auto empty:hidden">
              <Difference {...failed} />
            </div>
          </>
        )}
        <DialogActions>
          {failed && <Button onClick={() => save(failed)}>Save it failing</Button>}
          <Button type="submit" variant="primary" busy={isPending}>
            Save test
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
