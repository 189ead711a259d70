import { apiEvents } from "@/components/api/client";
import type { ChatEvent } from "@/components/api/types";
import type { DraftStore } from "@/components/draft/draft-store";
import { runItem } from "@/components/playground/run";
import type { SourceChoice } from "@/components/playground/use-target";
import { store as keep, stored } from "@/components/ui/use-stored";
import { shorten } from "@/runtime/definition/mask";
import { type Answer, type CallResult, messagesOf, resultOf, type ShownCall, type Turn } from "./transcript";

export const MOST_STEPS = 10;
const MOST_KEPT_CHARACTERS = 2_000_000;

interface Setting {
  server: { name: string; store: DraftStore };
  target: SourceChoice;
  model: string;
}

/** The runs, with their traces, are too large to keep through a reload. In a long chat, so are whole results. */
function toKeep(turns: Turn[]): Turn[] {
  const all = turns.flatMap(({ answers }) => answers.flatMap(({ calls }) => calls));
  const most = Math.floor(MOST_KEPT_CHARACTERS / 4 / all.length);
  const size = all.reduce((sum, { result }) => sum + (result?.text.length ?? 0), 0);
  const kept = ({ run: _run, tool: _tool, result, ...call }: ShownCall): ShownCall => ({
    ...call,
    result: result && size > MOST_KEPT_CHARACTERS / 4 ? { ...result, text: shorten(result.text, most) } : result,
  });
  return turns.map(({ prompt, answers }) => ({
    prompt,
    answers: answers.map((answer) => ({ ...answer, calls: answer.calls.map(kept) })),
  }));
}

const NOT_STARTED = { text: "The person stopped the chat, so this call was not run.", isError: true };

/** The draft may have changed since the model was offered the tool. */
async function onlyReads({ name, tool }: ShownCall, { server: { store }, target }: Setting): Promise<boolean> {
  if (tool?.annotations?.readOnlyHint !== true) return false;
  if (target.source !== "draft") return true;
  await store.refresh();
  const now = store.getState().definition.tools?.find((each) => each.name === name || each.aliases?.includes(name));
  return !now || now.annotations?.readOnlyHint === true;
}

/** One server's chat in this browser tab. It goes on while another screen is open. */
export class Conversation {
  turns: Turn[];
  /** The call that waits for the person's permission. */
  asking: { call: ShownCall; decide(isAllowed: boolean): void } | undefined;
  /** Why the last turn ended before the model had finished. */
  ending: { error: string } | "stopped" | "steps" | undefined;
  #controller: AbortController | undefined;
  #revision = 0;
  readonly #key: string;
  readonly #listeners = new Set<() => void>();

  constructor(serverId: string) {
    this.#key = `chat:${serverId}`;
    this.turns = stored(this.#key, sessionStorage) ?? [];
  }

  get isBusy(): boolean {
    return this.#controller !== undefined;
  }

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  getRevision = (): number => this.#revision;

  send(prompt: string, setting: Setting): void {
    this.turns.push({ prompt, answers: [] });
    void this.goOn(setting);
  }

  /** Asks the model about the last turn, until it calls no more tools. */
  async goOn(setting: Setting): Promise<void> {
    const turn = this.turns.at(-1) as Turn;
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    this.ending = undefined;
    turn.answers = turn.answers.filter(({ parts }) => parts);
    try {
      for (let step = 1; !this.ending; step++) {
        const { calls } = await this.#ask(turn, setting, signal);
        if (calls.length === 0) break;
        for (const call of calls) {
          call.result = signal.aborted ? NOT_STARTED : await this.#run(call, setting, signal);
          this.#save();
        }
        signal.throwIfAborted();
        if (step === MOST_STEPS) this.ending = "steps";
      }
    } catch (error) {
      this.ending = signal.aborted ? "stopped" : { error: (error as Error).message };
    }
    this.#controller = undefined;
    this.#save();
  }

  stop(): void {
    this.#controller?.abort("cancel");
    this.asking?.decide(false);
  }

  clear(): void {
    [this.turns, this.ending] = [[], undefined];
    this.#save();
  }

  async #ask(turn: Turn, { server, target, model }: Setting, signal: AbortSignal): Promise<Answer> {
    const answer: Answer = { text: "", calls: [] };
    const version = target.source === "draft" ? undefined : Number(target.source.slice(1));
    const body = { model, messages: messagesOf(this.turns), version, groups: target.runAs?.groups };
    turn.answers.push(answer);
    this.#save();
    if (version === undefined) await server.store.flush();
    const { type: _, ...whole } = await apiEvents<ChatEvent>(`/servers/${server.name}/chat`, body, signal, (event) => {
      answer.text += event.text;
      this.#changed();
    });
    Object.assign(answer, whole);
    this.#save();
    return answer;
  }

  async #run(call: ShownCall, setting: Setting, signal: AbortSignal): Promise<CallResult> {
    const { server, target } = setting;
    const { tool, fault = "", arguments: args } = call;
    if (!tool || fault) return { text: fault, isError: true };
    const as = target.runAs ? `, as ${target.runAs.email ?? "someone unverified"}` : "";
    call.where = `${target.source === "draft" ? "the draft" : target.source}${as}`;
    const isAllowed = (await onlyReads(call, setting)) || (!signal.aborted && (await this.#permission(call)));
    if (signal.aborted) return NOT_STARTED;
    if (!isAllowed) return { text: "The person did not allow this call, so it was not run.", isError: true };
    const row = { id: `chat-${tool.name}`, kind: "tools", revision: 0, body: tool } as const;
    const end = await runItem(server, { target, row, args }, signal, (run) => {
      call.run = run;
      this.#changed();
    });
    return resultOf(end);
  }

  #permission(call: ShownCall): Promise<boolean> {
    return new Promise((resolve) => {
      const decide = (isAllowed: boolean): void => {
        this.asking = undefined;
        resolve(isAllowed);
      };
      this.asking = { call, decide };
      this.#changed();
    });
  }

  #save(): void {
    keep(this.#key, toKeep(this.turns), sessionStorage, MOST_KEPT_CHARACTERS);
    this.#changed();
  }

  #changed(): void {
    this.#revision++;
    for (const listener of this.#listeners) listener();
  }
}

const conversations = new Map<string, Conversation>();

export function conversationOf(serverId: string): Conversation {
  if (!conversations.has(serverId)) conversations.set(serverId, new Conversation(serverId));
  return conversations.get(serverId) as Conversation;
}
