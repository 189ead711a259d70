import type { ReactNode } from "react";
import { useServerData } from "@/components/api/server-data";
import { Select } from "@/components/ui/inputs";
import { REVISIONS, type Target } from "./mcp-client";
import type { SourceChoice } from "./use-target";

export function SourceSelects({ target: { source, revision, choose } }: { target: SourceChoice }): ReactNode {
  const versions = useServerData("versions").data?.versions ?? [];
  return (
    <>
      <Select
        aria-label="Source"
        className="text-xs"
        value={source}
        onChange={(event) => choose({ source: event.target.value })}
      >
        <option value="draft">Draft</option>
        {versions.map(({ number }) => (
          <option key={number}>v{number}</option>
        ))}
      </Select>
      <Select
        aria-label="Protocol revision"
        className="text-xs"
        value={revision}
        onChange={(event) => choose({ revision: event.target.value as Target["revision"] })}
      >
        {REVISIONS.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </Select>
    </>
  );
}
