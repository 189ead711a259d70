import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import * as z from "zod";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { withClient } from "@/components/playground/mcp-client";
import { SourceSelects } from "@/components/playground/source-selects";
import { useChoice } from "@/components/playground/use-target";
import { ResultView } from "@/components/results/result-view";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loaded, Notice } from "@/components/ui/states";
import type { SkillEntry } from "@/runtime/definition/types";

const SKILLS_EXTENSION = "io.modelcontextprotocol/skills";

const listed = z.looseObject({ skills: z.array(z.custom<SkillEntry>()) });

/** Lists and reads the server's skills, as a host would. */
export function SkillPlayground({ open }: { open: string }): ReactNode {
  const [{ canEdit }, { revision }, target] = [useServer(), useDraft(), useChoice()];
  const [uri, setUri] = useState<string>();
  const key = ["/skills", target.endpoint, target.revision, revision];
  const skills = useQuery({
    queryKey: key,
    queryFn: () =>
      withClient(target, async (client) =>
        client.getServerCapabilities()?.extensions?.[SKILLS_EXTENSION]
          ? (await client.request({ method: "skills/list", params: {} }, listed)).skills
          : [],
      ),
    enabled: canEdit,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const isListed = skills.data?.some(({ resources }) => resources.some((file) => file.uri === uri));
  const read = useQuery({
    queryKey: [...key, uri],
    queryFn: () => withClient(target, (client) => client.readResource({ uri: uri as string }, { cacheMode: "bypass" })),
    enabled: isListed === true,
    gcTime: 0,
  });
  const entry = ({ uri: main, frontmatter: { name, description }, resources }: SkillEntry): ReactNode => (
    <details key={main} open={name === open} className="rounded-md border bg-page px-3 py-2">
      <summary className="font-medium font-mono">{String(name)}</summary>
      <p className="wrap-anywhere my-1 text-muted">{String(description)}</p>
      <div className="max-h-48 overflow-y-auto">
        {resources.map((file) => (
          <button
            key={file.uri}
            type="button"
            aria-pressed={file.uri === uri}
            title={file.digest}
            className={clsx(
              "flex h-7 w-full items-center gap-2 rounded px-1.5 text-xs",
              file.uri === uri ? "bg-accent/10" : "hover:bg-hover",
            )}
            onClick={() => setUri(file.uri)}
          >
            <span className="flex-1 truncate text-left font-mono">
              {decodeURIComponent(file.uri.slice(main.lastIndexOf("/") + 1))}
            </span>
            <span className="text-muted tabular-nums">{file.size.toLocaleString()} bytes</span>
          </button>
        ))}
      </div>
    </details>
  );
  return (
    <>
      <PaneHeader title="Playground">
        <SourceSelects target={target} />
      </PaneHeader>
      <div className="min-h-0 flex-1 space-y-3 overflow-y-auto p-4">
        {canEdit ? (
          <Loaded query={skills}>
            {(entries) => (
              <>
                {!entries.some(({ frontmatter }) => frontmatter.name === open) && (
                  <Notice tone="warn">
                    {target.source === "draft"
                      ? `${open} is not served until its errors are fixed.`
                      : `${target.source} has no ${open}.`}
                  </Notice>
                )}
                {entries.map(entry)}
              </>
            )}
          </Loaded>
        ) : (
          <Empty title="Only editors can run things here">You are a viewer.</Empty>
        )}
        {isListed && <Loaded query={read}>{(result) => <ResultView result={result} />}</Loaded>}
      </div>
    </>
  );
}
