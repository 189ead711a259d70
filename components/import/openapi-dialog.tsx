import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ApiError, request } from "@/components/api/client";
import type { OpenApiImport } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Textarea } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { limits } from "@/runtime/definition/limits";
import { freeName } from "@/runtime/definition/names";
import { itemsOf, type Tool } from "@/runtime/definition/types";
import { addTools, bindInputs } from "./add-tools";
import { OperationPicker } from "./operation-picker";

export function OpenApiDialog({ onAdded, onClose }: { onAdded(rowId: string): void; onClose(): void }): ReactNode {
  const { store } = useServer();
  const { definition: draft } = useDraft();
  const [text, setText] = useState("");
  const { mutate, data, error, isPending } = useMutation<OpenApiImport, ApiError, Blob | string>({
    mutationFn: async (body) => (await request("/api/v1/import/openapi", { method: "POST", body })).json(),
  });
  if (data) {
    const add = (tools: Tool[], inputs: string[]): void => {
      const imported = bindInputs({ ...data.definition, tools }, inputs);
      const declared = (draft.env ?? []).map(({ name }) => name);
      // A second API's variables all get its prefix, so that it is plain which belong together.
      const isSecond = imported.env?.some(({ name }) => declared.includes(name));
      const prefix = isSecond
        ? `${imported.name
            .split("-")[0]
            ?.replace(/^(?=\d)/, "_")
            .toUpperCase()}_`
        : "";
      const rename = (name: string): string => freeName(prefix + name, declared);
      const unset = (imported.env ?? []).filter((each) => each.default === undefined).map(({ name }) => rename(name));
      onAdded(addTools(store, imported, rename));
      if (unset.length > 0) toast(`Set ${unset.join(" and ")} under Settings.`);
    };
    return (
      <Dialog
        title={data.definition.title ?? "Operations"}
        lead="Pick what the model needs. It reads every tool in every conversation."
        wide
        sticky
        onClose={onClose}
      >
        <OperationPicker imported={data} room={limits.items - itemsOf(draft).length} onAdd={add} />
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Add tools from OpenAPI"
      lead="Swagger 2.0, OpenAPI 3.0 or 3.1, in JSON or YAML."
      wide
      onClose={onClose}
    >
      <input
        type="file"
        aria-label="Description file"
        accept=".json,.yaml,.yml"
        className="text-muted file:mr-3 file:h-7 file:rounded-md file:border file:border-edge file:px-2.5 file:font-medium file:text-ink"
        onChange={({ target }) => target.files?.[0] && mutate(target.files[0])}
      />
      <Textarea
        aria-label="Description text"
        placeholder="Or paste it here"
        spellCheck={false}
        className="min-h-36 font-mono text-xs"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {error && <Notice tone="bad">{error.issues[0]?.message ?? error.message}</Notice>}
      <DialogActions>
        <Button variant="primary" busy={isPending} disabled={text.trim() === ""} onClick={() => mutate(text)}>
          Read it
        </Button>
      </DialogActions>
    </Dialog>
  );
}
