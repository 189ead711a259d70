import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { newRowId } from "@/components/draft/edits";
import { parseExactJson } from "@/components/playground/fields";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, FieldError, Select, Textarea } from "@/components/ui/inputs";
import { useLeftovers, useUnfinished } from "@/components/ui/unfinished";
import { MOST_PROMPT_CHARACTERS } from "@/runtime/definition/evals";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import type { Row } from "@/runtime/definition/rows";
import { isListed } from "@/runtime/definition/types";

function readArguments(text: string): { value?: JsonObject; fault?: string } {
  try {
    const value = text.trim() ? parseExactJson(text) : undefined;
    return value === undefined || isObject(value) ? { value } : { fault: 'Write an object, such as {"id": 42}.' };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

/** Without a row, it adds an eval. */
export function EvalDialog({ row, onClose }: { row?: Row<"evals">; onClose(): void }): ReactNode {
  const [{ store }, { tools = [] }, leftovers] = [useServer(), useDraft().definition, useLeftovers()];
  const { prompt = "", tool, arguments: args } = row?.body ?? {};
  const place = `eval ${row?.id ?? "new"}`;
  const [form, setForm] = useUnfinished(place, { prompt, tool: tool ?? "", args: args ? JSON.stringify(args) : "" });
  const { value, fault } = readArguments(form.tool ? form.args : "");
  const names = [...new Set([...tools.filter(isListed).map(({ name }) => name), form.tool])].filter(Boolean);
  const close = (): void => {
    leftovers.discard(place);
    onClose();
  };
  return (
    <Dialog
      title={row ? "Change the eval" : "Add an eval"}
      lead="A model gets this prompt alone, with the server's tools."
      sticky
      onClose={close}
    >
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          const body = { ...row?.body, prompt: form.prompt.trim(), tool: form.tool || undefined, arguments: value };
          store.edit({ id: row?.id ?? newRowId(), kind: "evals", body });
          close();
        }}
      >
        <Field label="Prompt">
          {(id) => (
            <Textarea
              id={id}
              maxLength={MOST_PROMPT_CHARACTERS}
              value={form.prompt}
              onChange={({ target }) => setForm({ ...form, prompt: target.value })}
            />
          )}
        </Field>
        <Field label="It should call">
          {(id) => (
            <Select
              id={id}
              className="w-full"
              value={form.tool}
              onChange={({ target }) => setForm({ ...form, tool: target.value })}
            >
              <option value="">No tool</option>
              {names.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          )}
        </Field>
        {form.tool && (
          <Field
            label="With these arguments"
            hint="As JSON. Leave out those that may be anything, such as a search text."
          >
            {(id) => (
              <>
                <Textarea
                  id={id}
                  className="font-mono"
                  spellCheck={false}
                  aria-invalid={Boolean(fault)}
                  value={form.args}
                  onChange={({ target }) => setForm({ ...form, args: target.value })}
                />
                <FieldError>{fault}</FieldError>
              </>
            )}
          </Field>
        )}
        <DialogActions>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!form.prompt.trim() || Boolean(fault)}>
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
