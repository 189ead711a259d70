import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { ONLY_NEW } from "@/components/api/server-data";
import type { ProviderView } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, Input, Select } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";

export const KINDS: Record<ProviderView["kind"], string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  google: "Google",
  compatible: "OpenAI-compatible, such as Ollama",
};

/** Without `old`, it adds one. */
export function ProviderDialog({ old, onClose }: { old?: ProviderView; onClose(): void }): ReactNode {
  const client = useQueryClient();
  const [kind, setKind] = useState(old?.kind ?? "anthropic");
  const [form, setForm] = useState({
    name: old?.name ?? "",
    baseUrl: old?.baseUrl ?? "",
    key: "",
    models: old?.models.join(", ") ?? "",
  });
  const isCompatible = kind === "compatible";
  const usualName = isCompatible ? "local" : kind;
  const save = useMutation({
    async mutationFn() {
      const body = {
        kind,
        baseUrl: form.baseUrl,
        key: form.key || undefined,
        models: form.models.split(/[\s,]+/).filter(Boolean),
      };
      await api("PUT", `/providers/${encodeURIComponent(form.name.trim() || usualName)}`, body, old ? {} : ONLY_NEW);
      await client.invalidateQueries({ queryKey: ["/studio"] });
    },
    onSuccess: onClose,
  });
  const field = (key: keyof typeof form, label: string, hint: string | undefined, more: object): ReactNode => (
    <Field label={label} hint={hint}>
      {(id) => (
        <Input
          id={id}
          value={form[key]}
          onChange={({ target }) => setForm({ ...form, [key]: target.value })}
          {...more}
        />
      )}
    </Field>
  );
  return (
    <Dialog
      title={old ? `Change ${old.name}` : "Add a provider"}
      lead="Every editor can then spend this key on chat and evals. It is stored encrypted, and never shown again."
      sticky
      onClose={onClose}
    >
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        <Field label="Kind">
          {(id) => (
            <Select
              id={id}
              className="w-full"
              value={kind}
              onChange={({ target }) => setKind(target.value as typeof kind)}
            >
              {Object.entries(KINDS).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          )}
        </Field>
        {!old && field("name", "Name", undefined, { placeholder: usualName })}
        {field("baseUrl", "Address", isCompatible ? "As the studio's machine reaches it." : "Only for a proxy.", {
          required: isCompatible,
          placeholder: isCompatible ? "http://localhost:11434/v1" : undefined,
        })}
        {field("key", "Key", old?.hasKey ? "Leave it empty to keep the stored one." : undefined, {
          type: "password",
          autoComplete: "new-password",
        })}
        {field("models", "Models", "Their ids, as the provider writes them, with commas between.", { required: true })}
        {save.error && <Notice tone="bad">{save.error.message}</Notice>}
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
