import type { ReactNode } from "react";
import { useUndoable } from "@/components/draft/use-undoable";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Field, Select } from "@/components/ui/inputs";
import type { HttpPaging } from "@/runtime/definition/authoring";
import { Expression, type TabProps } from "./request-tabs";

const WAYS: Record<HttpPaging["type"], { label: string; start: HttpPaging }> = {
  link: { label: "By a link to the next page", start: { type: "link" } },
  cursor: { label: "By a cursor in the answer", start: { type: "cursor", query: "cursor", next: "next_cursor" } },
  page: { label: "By page number", start: { type: "page", query: "page" } },
  offset: { label: "By offset", start: { type: "offset", query: "offset" } },
};

function Fields({
  paging,
  hasBody,
  onChange,
}: {
  paging: HttpPaging;
  hasBody: boolean;
  onChange(fields: object): void;
}): ReactNode {
  const values = paging as Record<string, string | undefined>;
  const field = (key: string, label: string, placeholder: string, required = false): ReactNode => (
    <Expression
      label={label}
      placeholder={placeholder}
      value={values[key]}
      onChange={(value) => onChange({ [key]: value ?? (required ? "" : undefined) })}
    />
  );
  if (paging.type === "link") {
    return (
      <>
        {field("next", "The link is at", "the Link header")}
        {field("query", "It replaces the key", "none")}
      </>
    );
  }
  return (
    <>
      {field("query", "The key that chooses a page", "", true)}
      {paging.type === "cursor" ? (
        <>
          {field("next", "The cursor is at", "meta.next_cursor", true)}
          {field("more", "There is more while", "there is a cursor")}
        </>
      ) : (
        <>
          <Field label="It counts from">
            {(id) => (
              <CheckedInput
                keepAs="start"
                id={id}
                inputMode="numeric"
                placeholder={paging.type === "page" ? "1" : "0"}
                value={String(paging.start ?? "")}
                fault={(text) => (/^\d{0,9}$/.test(text) ? undefined : "Enter a whole number.")}
                onChange={(text) => onChange({ start: text === "" ? undefined : Number(text) })}
              />
            )}
          </Field>
          {field("items", "The entries are at", "the answer's only list")}
          {field("total", "Their total is at", "not given")}
        </>
      )}
      {(hasBody || paging.in) && (
        <Checkbox
          checked={paging.in === "body"}
          onChange={({ target }) => onChange({ in: target.checked ? "body" : undefined })}
        >
          The key is in the body
        </Checkbox>
      )}
    </>
  );
}

export function PagingFields({ handler: { paging, body }, set }: TabProps): ReactNode {
  const undoable = useUndoable();
  const choose = (type: string): void => {
    const change = (): void => set({ paging: type ? WAYS[type as HttpPaging["type"]].start : undefined });
    if (paging) undoable(type ? "Changed the paging" : "Turned paging off", change);
    else change();
  };
  return (
    <>
      <Select aria-label="Paging" value={paging?.type ?? ""} onChange={({ target }) => choose(target.value)}>
        <option value="">Not paged</option>
        {Object.entries(WAYS).map(([type, { label }]) => (
          <option key={type} value={type}>
            {label}
          </option>
        ))}
      </Select>
      {paging && (
        <div className="grid grid-cols-2 gap-2">
          <Fields
            paging={paging}
            hasBody={body !== undefined}
            onChange={(fields) => set({ paging: { ...paging, ...fields } })}
          />
        </div>
      )}
      <p className="text-muted text-xs">
        A paged tool takes a cursor and gives {"{result, nextCursor}"}. After a run that has more pages, the playground
        sets this up.
      </p>
    </>
  );
}
