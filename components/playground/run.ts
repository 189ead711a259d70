import { api } from "@/components/api/client";
import type { CallEntry, TaskSummary } from "@/components/api/types";
import type { DraftStore } from "@/components/draft/draft-store";
import type { ItemRow } from "@/components/draft/edits";
import type { JsonObject } from "@/runtime/definition/json";
import type { SentCall } from "./curl-command";
import { type CallListener, callItem, type Target, type WireMessage } from "./mcp-client";

const MOST_MESSAGES = 1_000;

export interface OpenQuestion {
  id: number;
  method: Parameters<CallListener["ask"]>[0];
  params: JsonObject;
  answer(response: JsonObject): void;
}

export interface Run {
  args: JsonObject;
  /** Its first request. */
  sent?: SentCall;
  /** In the order in which the questions were asked. The studio's own question, to connect, leaves a gap. */
  answers: (JsonObject | undefined)[];
  wire: WireMessage[];
  questions: OpenQuestion[];
  /** The task that it has become. */
  task?: string;
  /** Set once it has ended. */
  end?: {
    result?: JsonObject;
    error?: string;
    /** Without the time spent connecting, or waiting for the author's answers. */
    durationMs: number;
    /** From the call log, one for each round. A trace never travels in an MCP result. */
    entries: CallEntry[];
  };
}

/** A refusal comes wrapped in the client's own talk of version negotiation. */
function reasonFor(error: Error, wire: WireMessage[]): string {
  const last = wire.at(-1)?.message;
  return last && "error" in last
    ? last.error.message
    : error.message.replace(/^Version negotiation probe failed: /, "");
}

/** A call that became a task ran its handler in the task's own runs, so those take the place of the calls that asked about it. */
async function entriesOf(server: string, callIds: string[]): Promise<CallEntry[]> {
  const read = async (ids: string[]): Promise<CallEntry[]> =>
    (
      await Promise.all(ids.map((id) => api<CallEntry>("GET", `/servers/${server}/calls/${id}`).catch(() => [])))
    ).flat();
  const entries = await read(callIds);
  const startedAt = entries.findIndex(({ outcome }) => outcome === "started");
  if (startedAt === -1) return entries;
  const path = `/servers/${server}/tasks/${entries[startedAt]?.task}`;
  const { callIds: runs = [] } = await api<TaskSummary>("GET", path).catch(() => ({ callIds: [] }));
  return [...entries.slice(0, startedAt + 1), ...(await read(runs))];
}

/** Makes one call, and tells `onChange` each state of it. */
export async function runItem(
  { name, store }: { name: string; store: DraftStore },
  { target, row, args }: { target: Target; row: ItemRow; args: JsonObject },
  signal: AbortSignal,
  onChange: (run: Run) => void,
): Promise<Run["end"]> {
  let current: Run = { args, answers: [], wire: [], questions: [] };
  const update = (change: Partial<Run>): void => {
    current = { ...current, ...change };
    onChange(current);
  };
  const callIds: string[] = [];
  let [started, askedAt, asked] = [performance.now(), 0, 0];
  const listener: CallListener = {
    signal,
    onMessage: (message) => update({ wire: [...current.wire.slice(1 - MOST_MESSAGES), message] }),
    onCallId: (id) => callIds.push(id),
    onTask: (task) => update({ task }),
    onCall: (sent) => update({ sent: current.sent ?? sent }),
    onConnected() {
      started = performance.now();
    },
    ask: (method, params) =>
      new Promise((resolve) => {
        const id = asked++;
        const answer = (response: JsonObject): void => {
          update({
            questions: current.questions.filter((each) => each.id !== id),
            answers: Object.assign([...current.answers], {
              [id]: String(params.url).includes(`/connect/${name}?for=`) ? undefined : response,
            }),
          });
          if (current.questions.length === 0) started += performance.now() - askedAt;
          resolve(response);
        };
        if (current.questions.length === 0) askedAt = performance.now();
        update({ questions: [...current.questions, { id, method, params, answer }] });
      }),
  };
  update({});
  const cancelled = new Promise<never>((_resolve, reject) => signal.addEventListener("abort", reject));
  // Run means "run what I see now", so it waits for the save.
  const calling = store.flush().then(
    () => callItem(target, row, args, listener),
    ({ message }: Error) => Promise.reject(new Error(`The draft could not be saved, so it was not run. ${message}`)),
  );
  const outcome = await Promise.race([calling, cancelled]).then(
    (result) => ({ result }),
    (error) => ({ error: signal.aborted ? "You cancelled the call." : reasonFor(error, current.wire) }),
  );
  const durationMs = (current.questions.length > 0 ? askedAt : performance.now()) - started;
  update({ questions: [] });
  update({ end: { ...outcome, durationMs, entries: await entriesOf(name, callIds) } });
  return current.end;
}
