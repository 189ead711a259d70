import { ArrowUp, MessagesSquare, Square, SquarePen } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { useStudioData } from "@/components/api/studio-data";
import type { SourceLocation } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { NoProvider } from "@/components/models/no-provider";
import { describeUsage } from "@/components/models/usage";
import { RunAsBanner, RunAsButton } from "@/components/playground/run-as";
import { SourceSelects } from "@/components/playground/source-selects";
import { type SourceChoice, useChoice } from "@/components/playground/use-target";
import { Button, IconButton } from "@/components/ui/button";
import { Select, Textarea } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loaded, Notice } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { useStored } from "@/components/ui/use-stored";
import { type Conversation, conversationOf, MOST_STEPS } from "./conversation";
import { isUnfinished, usageOf } from "./transcript";
import { TurnView } from "./turn-view";

interface ChatProps {
  title: ReactNode;
  onShow(location: SourceLocation): void;
}

function Ending({ ending, onGoOn }: Pick<Conversation, "ending"> & { onGoOn(): void }): ReactNode {
  const isError = typeof ending === "object";
  const paused = ending === "steps" ? `It has taken ${MOST_STEPS} steps, and waits for you.` : "It was stopped.";
  return (
    <div className="space-y-2">
      <Notice tone={isError ? "bad" : "neutral"}>{isError ? ending.error : paused}</Notice>
      <Button onClick={onGoOn}>{isError ? "Try again" : "Go on"}</Button>
    </div>
  );
}

function Talk({
  models,
  target,
  onShow,
}: { models: string[]; target: SourceChoice } & Pick<ChatProps, "onShow">): ReactNode {
  const server = useServer();
  const conversation = conversationOf(server.store.id);
  useSyncExternalStore(conversation.subscribe, conversation.getRevision);
  const { turns, asking, ending, isBusy } = conversation;
  const [chosen, choose] = useStored("model", "");
  const [text, setText] = useUnfinished("chat", "");
  const setting = { server, target, model: models.includes(chosen) ? chosen : (models[0] as string) };
  const last = turns.at(-1);
  const send = (): void => {
    if (isBusy || !text.trim()) return;
    conversation.send(text.trim(), setting);
    setText("");
  };
  return (
    <>
      <RunAsBanner target={target} />
      {/* A reversed column stays scrolled to its end as it grows. */}
      <div className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto">
        <div className="mb-auto space-y-2 p-4">
          {!last && (
            <Empty icon={MessagesSquare} title="See which tools a model picks">
              Ask what a user would. Your words, the tools' descriptions and their results go to the model's provider.
            </Empty>
          )}
          <ol aria-label="Conversation" className="space-y-4">
            {turns.map((turn, index) => (
              <TurnView
                // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows
                key={index}
                turn={turn}
                isLast={turn === last}
                asking={asking}
                target={target}
                onShow={onShow}
              />
            ))}
          </ol>
          {isBusy && !asking && <p className="text-muted motion-safe:animate-pulse">Working…</p>}
          {!isBusy && last && isUnfinished(last) && (
            <Ending ending={ending} onGoOn={() => conversation.goOn(setting)} />
          )}
        </div>
      </div>
      <form
        aria-label="Chat"
        className="shrink-0 space-y-1.5 border-t p-2"
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        <Textarea
          aria-label="Message"
          placeholder="Ask something"
          rows={2}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        <div className="flex items-center gap-1">
          <Select
            aria-label="Model"
            className="mr-auto text-xs"
            value={setting.model}
            onChange={(event) => choose(event.target.value)}
          >
            {models.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </Select>
          {isBusy ? (
            <Button key="stop" icon={Square} onClick={({ detail }) => detail < 2 && conversation.stop()}>
              Stop
            </Button>
          ) : (
            <Button key="send" type="submit" variant="primary" icon={ArrowUp} disabled={!text.trim()}>
              Send
            </Button>
          )}
        </div>
      </form>
      <div className="flex h-8 shrink-0 items-center gap-1 px-2 pb-1">
        <p role="status" aria-label="Tokens" className="min-w-0 flex-1 truncate pl-1 text-muted text-xs tabular-nums">
          {last && describeUsage(usageOf(turns))}
        </p>
        <RunAsButton target={target} />
        <IconButton icon={SquarePen} label="New chat" disabled={isBusy || !last} onClick={() => conversation.clear()} />
      </div>
    </>
  );
}

export default function Chat({ title, onShow }: ChatProps): ReactNode {
  const [{ canEdit, store }, target, query] = [useServer(), useChoice(), useStudioData("models")];
  const conversation = conversationOf(store.id);
  const isBusy = useSyncExternalStore(conversation.subscribe, () => conversation.isBusy);
  return (
    <>
      <PaneHeader title={title}>
        <fieldset disabled={isBusy} className="contents">
          <SourceSelects target={target} />
        </fieldset>
      </PaneHeader>
      {canEdit ? (
        <Loaded query={query}>
          {({ models }) =>
            models.length > 0 ? <Talk models={models} target={target} onShow={onShow} /> : <NoProvider />
          }
        </Loaded>
      ) : (
        <Empty title="Only editors can chat here">You are a viewer.</Empty>
      )}
    </>
  );
}
