import type { ReactNode } from "react";
import type { CurlChoice, CurlImport } from "@/components/api/types";
import { Select } from "@/components/ui/inputs";
import { propertiesOf } from "@/runtime/definition/arguments";
import { isFileSchema } from "@/runtime/definition/file-input";

const LABELS = { secret: "Secret", input: "Input", fixed: "Fixed" };

/** A command's values, each with what it becomes. */
export function CurlValues({
  choices,
  onChoose,
}: {
  choices: CurlChoice[];
  onChoose(id: string, role: CurlChoice["role"]): void;
}): ReactNode {
  return (
    <ul aria-label="Values" className="max-h-64 divide-y overflow-y-auto rounded-lg border empty:hidden">
      {choices.map(({ id, place, name, value, role, roles }) => (
        <li key={id} className="flex items-center gap-3 py-1 pr-1.5 pl-3 text-xs">
          <span className="w-12 shrink-0 text-muted max-sm:hidden">{place}</span>
          <span className="min-w-0 flex-1 truncate font-mono">{name}</span>
          <span className="min-w-0 flex-1 truncate font-mono text-muted">
            {typeof value === "string" ? value : JSON.stringify(value)}
          </span>
          <Select
            aria-label={`What ${name} becomes`}
            className="w-20 shrink-0 text-sm"
            value={role}
            onChange={({ target }) => onChoose(id, target.value as CurlChoice["role"])}
          >
            {roles.map((each) => (
              <option key={each} value={each}>
                {LABELS[each]}
              </option>
            ))}
          </Select>
        </li>
      ))}
    </ul>
  );
}

/** What the command names without giving its value, and so leaves no choice about. */
export function CurlNeeds({ imported: { definition, values } }: { imported: CurlImport }): ReactNode {
  const variables = (definition.env ?? []).filter((each) => !(each.name in values) && each.default === undefined);
  const files = Object.entries(propertiesOf(definition.tools?.[0]?.inputSchema)).filter(([, each]) =>
    isFileSchema(each),
  );
  return (
    <p className="text-muted empty:hidden">
      {[
        ...variables.map(({ name }) => `${name} is read from Settings.`),
        ...files.map(([name]) => `${name} is a file that the caller gives.`),
      ].join(" ")}
    </p>
  );
}
