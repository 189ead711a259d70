import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useServer } from "@/components/draft/draft-context";
import { type Lists, listEverything } from "@/components/playground/mcp-client";
import { TextBlock } from "@/components/results/result-view";
import { Dialog } from "@/components/ui/dialog";
import { Empty, Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { tokensIn } from "@/components/ui/tokens";
import type { JsonObject } from "@/runtime/definition/json";

const about = (tokens: number): string => `${tokens.toLocaleString("en")} tokens`;

function Entry({ entry }: { entry: JsonObject }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="flex items-center gap-3 px-1 py-1.5 hover:bg-hover">
        <span className="font-mono text-xs">{String(entry.name)}</span>
        <span className="min-w-0 flex-1 truncate text-muted">{entry.description as string}</span>
        <span className="text-muted text-xs tabular-nums">{about(tokensIn(entry))}</span>
      </summary>
      {open && (
        <div className="px-1 pb-2">
          <TextBlock text={JSON.stringify(entry, null, 2)} />
        </div>
      )}
    </details>
  );
}

function Listed({
  lists: { instructions = "", tools, resources, resourceTemplates, prompts },
}: {
  lists: Lists;
}): ReactNode {
  const pane = (content: ReactNode): ReactNode => <div className="max-h-[50vh] divide-y">{content}</div>;
  const tab = (label: string, entries: JsonObject[]): { label: string; count: number; content: ReactNode } => ({
    label,
    count: entries.length,
    content: pane(
      entries.length > 0 ? (
        entries.map((entry) => <Entry key={String(entry.name)} entry={entry} />)
      ) : (
        <Empty title={`No ${label.toLowerCase()}`} />
      ),
    ),
  });
  const total = tools.reduce((sum, tool) => sum + tokensIn(tool), tokensIn(instructions));
  const told = instructions ? (
    <div className="py-2">
      <TextBlock text={instructions} />
    </div>
  ) : (
    <Empty title="No instructions">Write them under About this server.</Empty>
  );
  return (
    <>
      <Tabs
        label="Lists"
        tabs={[
          tab("Tools", tools),
          tab("Resources", [...resources, ...resourceTemplates]),
          tab("Prompts", prompts),
          { label: "Instructions", content: pane(told) },
        ]}
      />
      <p role="status" className="text-muted">
        The tools and instructions cost about {about(total)} in every conversation, at four characters to a token.
      </p>
    </>
  );
}

export function ModelView({ onClose }: { onClose(): void }): ReactNode {
  const { name, store } = useServer();
  const lists = useQuery({
    queryKey: ["/lists", name],
    queryFn: () => store.flush().then(() => listEverything(`/mcp/${name}/draft`)),
    gcTime: 0,
  });
  return (
    <Dialog title="What the model sees" lead="The draft's lists, as a client gets them." wide onClose={onClose}>
      <Loaded query={lists}>{(data) => <Listed lists={data} />}</Loaded>
    </Dialog>
  );
}
