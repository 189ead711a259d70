import { type ReactNode, useState } from "react";
import type { Settings, SettingsView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox, Field, FieldError, Input, Select } from "@/components/ui/inputs";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";
import { useConfirmedChoice } from "@/components/ui/use-confirmed-choice";
import { limits } from "@/runtime/definition/limits";
import { Members, Origins } from "./audience";
import { useChangeSettings } from "./use-change-settings";

interface NumberFieldProps {
  label: string;
  hint: string;
  value: number;
  range: [least: number, most: number];
  patchFor(value: number): Partial<Settings>;
}

/** Commits when it is left, because a half-typed limit would apply to live calls. */
function NumberField({ label, hint, value, range: [least, most], patchFor }: NumberFieldProps): ReactNode {
  const change = useChangeSettings();
  const [typed, setText] = useUnfinished<string | undefined>(label, undefined);
  const text = typed ?? String(value);
  const number = text.trim() === "" ? Number.NaN : Number(text);
  const valid = number >= least && number <= most;
  const commit = (): void => {
    if (number === value) setText(undefined);
    else if (valid) change(patchFor(number), { onSaved: () => setText(unlessChanged(typed, undefined)) });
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

const ACCESS_CHANGES: Record<Settings["access"], { lead: string; action: string }> = {
  key: { lead: "From the next call, callers without a key are refused.", action: "Require a key" },
  oauth: {
    lead: "From the next call, it takes a key or a person who signs in to this studio.",
    action: "Let people sign in",
  },
  public: { lead: "From the next call, anyone who can reach the URL can use every tool.", action: "Make it public" },
};

export function AccessSection({ settings }: { settings: SettingsView }): ReactNode {
  const change = useChangeSettings();
  const isAdmin = useServer().role === "admin";
  const [asking, setAsking] = useState(false);
  const access = useConfirmedChoice({
    value: settings.access,
    describe: (choice) => ACCESS_CHANGES[choice],
    onConfirm: (choice, onSettled) => change({ access: choice, base: { access: settings.access } }, { onSettled }),
  });
  return (
    <Section title="Access and limits" lead="These apply at once, with no publish.">
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-3">
        <Field label="Who can call" className="max-sm:col-span-2">
          {(id) => (
            <Select id={id} className="w-full" {...access.select}>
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
          patchFor={(seconds) => ({ timeoutMs: Math.round(seconds * 1000) })}
        />
        <NumberField
          label="Calls a minute"
          hint="For each caller. 0 means no limit."
          value={settings.callsPerMinute}
          range={[0, 1_000_000_000]}
          patchFor={(calls) => ({ callsPerMinute: Math.ceil(calls) })}
        />
      </div>
      {access.question}
      {settings.access === "oauth" && (
        <Members saved={settings.members} former={settings.formerMembers} groups={settings.groups} />
      )}
      {settings.access === "public" && (
        <Notice tone="warn">Anyone who can reach the URL can use every tool, with no key.</Notice>
      )}
      <Origins saved={settings.allowedOrigins} />
      <div className="flex flex-col">
        <Checkbox checked={settings.logPayloads} onChange={({ target }) => change({ logPayloads: target.checked })}>
          Keep arguments, results and upstream requests in the call log
        </Checkbox>
        {settings.access === "oauth" && settings.logPayloads && (
          <Checkbox
            className="pl-5"
            disabled={!isAdmin && !settings.logPersonal}
            checked={settings.logPersonal}
            onChange={({ target }) => (target.checked ? setAsking(true) : change({ logPersonal: false }))}
          >
            Also those of calls that act as their caller{!isAdmin && " (an admin decides)"}
          </Checkbox>
        )}
        <Checkbox checked={settings.paused} onChange={({ target }) => change({ paused: target.checked })}>
          Pause this server, so that its URL refuses every call
        </Checkbox>
      </div>
      {asking && (
        <ConfirmDialog
          title="Log people's own data?"
          lead="Everyone who can read this server, viewers too, will see what each person sent and what their own account gave back."
          action="Log it"
          onConfirm={() => change({ logPersonal: true }, { onSettled: () => setAsking(false) })}
          onClose={() => setAsking(false)}
        />
      )}
    </Section>
  );
}
