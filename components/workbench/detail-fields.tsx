import type { ReactNode } from "react";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { UploadButton } from "@/components/ui/upload-button";
import type { JsonObject } from "@/runtime/definition/json";
import type { CacheHint, Icon } from "@/runtime/definition/types";

// Fields that most items do without, and that several kinds of item share.

function revealFaults(details: HTMLDetailsElement | null): void {
  if (details?.querySelector('[role="alert"]')) details.open = true;
}

export function More({ summary, children }: { summary: string; children: ReactNode }): ReactNode {
  return (
    <details ref={revealFaults}>
      <summary className="w-fit font-medium text-muted text-xs">{summary}</summary>
      <div className="mt-2 space-y-3">{children}</div>
    </details>
  );
}

/** An object with nothing set is left out of the definition. */
const orNothing = <T extends object>(value: T): T | undefined =>
  Object.values(value).some((each) => each !== undefined) ? value : undefined;

/** Edits the first icon, and keeps any others. */
export function IconField({
  icons = [],
  onChange,
}: {
  icons: Icon[] | undefined;
  onChange(icons: Icon[] | undefined): void;
}): ReactNode {
  const [first, ...others] = icons;
  const set = (icon: Icon): void => onChange(icon.src ? [icon, ...others] : others.length > 0 ? others : undefined);
  return (
    <Field label="Icon">
      {(id) => (
        <div className="flex items-center gap-2">
          {/* Only an embedded one is shown, so that opening a draft sends no request elsewhere. */}
          {first?.src.startsWith("data:image/") && <img src={first.src} alt="The icon" className="size-6 shrink-0" />}
          <Input
            id={id}
            placeholder="https://… or upload an image"
            value={first?.src ?? ""}
            onChange={({ target }) => set({ src: target.value.trim() })}
          />
          <UploadButton
            accept="image/*"
            mostKiB={64}
            onUpload={({ base64, mimeType }) => set({ src: `data:${mimeType};base64,${base64}`, mimeType })}
          >
            Upload
          </UploadButton>
        </div>
      )}
    </Field>
  );
}

interface NumberProps {
  label: string;
  placeholder: string;
  value: unknown;
  most: number;
  onChange(value: number | undefined): void;
}

function OptionalNumber({ label, placeholder, value, most, onChange }: NumberProps): ReactNode {
  return (
    <Field label={label} className="w-52">
      {(id) => (
        <CheckedInput
          keepAs={label}
          id={id}
          inputMode="decimal"
          placeholder={placeholder}
          value={typeof value === "number" ? String(value) : ""}
          fault={(text) =>
            Number(text) >= 0 && Number(text) <= most
              ? undefined
              : `Enter a number from 0 to ${most.toLocaleString("en")}.`
          }
          onChange={(text) => onChange(text.trim() === "" ? undefined : Number(text))}
        />
      )}
    </Field>
  );
}

export function CacheFields({
  what,
  cache = {},
  onChange,
}: {
  what: string;
  cache: CacheHint | undefined;
  onChange(cache: CacheHint | undefined): void;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-end gap-x-4">
      <OptionalNumber
        label={`Clients may cache ${what} for`}
        placeholder="0 seconds"
        value={cache.ttlMs === undefined ? undefined : cache.ttlMs / 1000}
        most={31_536_000}
        onChange={(seconds) => onChange(orNothing({ ...cache, ttlMs: seconds && Math.round(seconds * 1000) }))}
      />
      <Checkbox
        checked={cache.cacheScope === "public"}
        onChange={({ target }) => onChange(orNothing({ ...cache, cacheScope: target.checked ? "public" : undefined }))}
      >
        The same for every caller
      </Checkbox>
    </div>
  );
}

const AUDIENCES = [
  ["user", "For people"],
  ["assistant", "For the model"],
] as const;

export function AudienceFields({
  annotations = {},
  onChange,
}: {
  annotations: JsonObject | undefined;
  onChange(annotations: JsonObject | undefined): void;
}): ReactNode {
  const audience = Array.isArray(annotations.audience) ? annotations.audience : [];
  const toggle = (role: string, on: boolean): void => {
    const next = on ? [...audience, role] : audience.filter((each) => each !== role);
    onChange(orNothing({ ...annotations, audience: next.length > 0 ? next : undefined }));
  };
  return (
    <div className="flex flex-wrap items-end gap-x-4">
      <OptionalNumber
        label="Priority"
        placeholder="0 to 1"
        value={annotations.priority}
        most={1}
        onChange={(priority) => onChange(orNothing({ ...annotations, priority }))}
      />
      {AUDIENCES.map(([role, label]) => (
        <Checkbox key={role} checked={audience.includes(role)} onChange={({ target }) => toggle(role, target.checked)}>
          {label}
        </Checkbox>
      ))}
    </div>
  );
}
