import type { ReactNode } from "react";
import { toast } from "sonner";
import { useServerAction } from "@/components/api/server-data";
import type { Settings, SettingsView } from "@/components/api/types";
import { Checkbox, Field, FieldError, Input, Select } from "@/components/ui/inputs";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { limits } from "@/runtime/definition/limits";
import { Members, Origins } from "./audience";

export function useChangeSettings(): (patch: Partial<Settings>, onSaved?: () => void) => void {
  const { mutate } = useServerAction();
  return (body, onSaved) =>
    mutate(
      { method: "PATCH", path: "settings", body },
      {
        onSuccess() {
          toast("Saved. It applies to the next call.");
          onSaved?.();
        },
      },
    );
}

interface NumberFieldProps {
  label: string;
  hint: string;
  value: number;
  range: [least: number, most: number];
  onCommit(value: number, onSaved: () => void): void;
}

/** Commits when it is left, because a half-typed limit would apply to live calls. */
function NumberField({ label, hint, value, range: [least, most], onCommit }: NumberFieldProps): ReactNode {
  const [typed, setText] = useUnfinished<string | undefined>(label, undefined);
  const text = typed ?? String(value);
  const number = text.trim() === "" ? Number.NaN : Number(text);
  const valid = number >= least && number <= most;
  const commit = (): void => {
    if (number === value) setText(undefined);
    else if (valid) onCommit(number, () => setText(undefined));
  };
  return (
    <Field label={label} hint={valid && number !== value ? "Press Enter to save." : hint}>
      {(id) => (
        <>
          <Input
            id={id}
            inputMode="decimal"
            value={text}
            aria-invalid={!valid}
            onChange={({ target }) => setText(target.value)}
            onBlur={commit}
            onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
          />
          <FieldError>{!valid && `Enter a number from ${least} to ${most.toLocaleString("en")}.`}</FieldError>
        </>
      )}
    </Field>
  );
}

export function AccessSection({ settings }: { settings: SettingsView }): ReactNode {
  const change = useChangeSettings();
  return (
    <Section title="Access and limits" lead="These apply at once, with no publish.">
      <div className="grid grid-cols-3 gap-3">
        <Field label="Who can call">
          {(id) => (
            <Select
              id={id}
              className="w-full"
              value={settings.access}
              onChange={({ target }) => change({ access: target.value as Settings["access"] })}
            >
              <option value="key">Anyone with a key</option>
              <option value="oauth">People who sign in, and keys</option>
              <option value="public">Anyone</option>
            </Select>
          )}
        </Field>
        <NumberField
          label="Time limit, in seconds"
          hint="For one call."
          value={settings.timeoutMs / 1000}
          range={[0.1, limits.maxTimeoutMs / 1000]}
          onCommit={(seconds, onSaved) => change({ timeoutMs: Math.round(seconds * 1000) }, onSaved)}
        />
        <NumberField
          label="Calls a minute"
          hint="For each caller. 0 means no limit."
          value={settings.callsPerMinute}
          range={[0, 1_000_000_000]}
          onCommit={(calls, onSaved) => change({ callsPerMinute: Math.ceil(calls) }, onSaved)}
        />
      </div>
      {settings.access === "oauth" && (
        <Members members={settings.members} onChange={(members) => change({ members })} />
      )}
      {settings.access === "public" && (
        <Notice tone="warn">Anyone who can reach the URL can use every tool, with no key.</Notice>
      )}
      <Origins
        key={settings.allowedOrigins.join()}
        origins={settings.allowedOrigins}
        onChange={(allowedOrigins) => change({ allowedOrigins })}
      />
      <div className="flex flex-col">
        <Checkbox checked={settings.logPayloads} onChange={({ target }) => change({ logPayloads: target.checked })}>
          Keep arguments, results and upstream requests in the call log
        </Checkbox>
        <Checkbox checked={settings.paused} onChange={({ target }) => change({ paused: target.checked })}>
          Pause this server, so that its URL refuses every call
        </Checkbox>
      </div>
    </Section>
  );
}
