import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Checkbox } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { CacheFields, IconField } from "./detail-fields";
import { TextField } from "./text-field";

export function AboutEditor(): ReactNode {
  const { store } = useServer();
  const { definition } = useDraft();
  const bind = (field: "title" | "version" | "description" | "instructions") => ({
    value: definition[field],
    onChange: (value: string | undefined) => store.editHead({ [field]: value }),
  });
  return (
    <div className="flex h-full flex-col">
      <PaneHeader title="About this server" />
      <div className="space-y-3 overflow-y-auto p-4">
        <div className="flex gap-3">
          <TextField
            label="Title"
            placeholder="Shown to people in their client"
            className="flex-1"
            {...bind("title")}
          />
          <TextField label="Version" placeholder="1.0.0" className="w-28" {...bind("version")} />
        </div>
        <TextField label="Description" multiline {...bind("description")} />
        <TextField
          label="Instructions"
          hint="The model reads these when it connects. Say how the tools fit together."
          multiline
          {...bind("instructions")}
        />
        <div>
          <Checkbox
            checked={definition.toolSearch === true}
            onChange={({ target }) => store.editHead({ toolSearch: target.checked || undefined })}
          >
            Let clients search the tools
          </Checkbox>
          <p className="text-muted text-xs">
            For a server with too many to list. To keep one listed, choose that in its menu.
          </p>
        </div>
        <IconField icons={definition.icons} onChange={(icons) => store.editHead({ icons })} />
        <CacheFields what="the lists" cache={definition.cache} onChange={(cache) => store.editHead({ cache })} />
      </div>
    </div>
  );
}
