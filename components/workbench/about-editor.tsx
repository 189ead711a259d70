import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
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
        <IconField icons={definition.icons} onChange={(icons) => store.editHead({ icons })} />
        <CacheFields what="the lists" cache={definition.cache} onChange={(cache) => store.editHead({ cache })} />
      </div>
    </div>
  );
}
