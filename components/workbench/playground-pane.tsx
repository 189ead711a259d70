import { Play } from "lucide-react";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import type { ItemRow } from "@/components/draft/edits";
import { Playground } from "@/components/playground/playground";
import { SkillPlayground } from "@/components/skills/skill-playground";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loading } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { useUnfinished } from "@/components/ui/unfinished";
import { skillNameOf } from "@/runtime/definition/skill-files";

const Chat = dynamic(() => import("@/components/chat/chat"), { loading: Loading });

interface PlaygroundPaneProps {
  /** The folder of the skill that is open. */
  skill: string | undefined;
  row: ItemRow | undefined;
  onShow(location: SourceLocation): void;
}

export function PlaygroundPane({ skill, row, onShow }: PlaygroundPaneProps): ReactNode {
  const [tab, setTab] = useUnfinished<"Try" | "Chat">("playground tab", "Try");
  const title = (
    <span className="flex font-normal">
      <Segments label="Playground tab" options={["Try", "Chat"]} value={tab} onChange={setTab} />
    </span>
  );
  if (skill) return <SkillPlayground open={skillNameOf(skill)} />;
  if (tab === "Chat") return <Chat title={title} onShow={onShow} />;
  if (row) return <Playground key={row.id} row={row} title={title} onShow={onShow} />;
  return (
    <>
      <PaneHeader title="Playground" />
      <Empty icon={Play} title="Nothing to run yet">
        Open a tool, a resource or a prompt, and try it here as a real MCP client would.
      </Empty>
    </>
  );
}
