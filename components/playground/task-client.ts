import type { Client } from "@modelcontextprotocol/client";
import type { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import type { JsonObject } from "@/runtime/definition/json";
import { CHECK_TOOL } from "@/runtime/definition/names";
import type { CallListener } from "./mcp-client";

const POLL_MS = 400;

type CallParams = Parameters<Client["callTool"]>;
type Question = { method: Parameters<CallListener["ask"]>[0]; params?: JsonObject };

/** Only Cancel ends a task. Leaving the playground lets it go on, under Calls. */
function cancelWith({ signal }: CallListener, cancel: () => Promise<unknown>): void {
  signal.addEventListener("abort", () => signal.reason === "cancel" && void cancel().catch(() => {}));
}

/** Calls a tool as a host with the tasks extension does, and follows any task to its end. */
export async function callAsTask(
  tasks: TasksClientExtension,
  call: CallParams,
  listener: CallListener,
): Promise<JsonObject> {
  const outcome = await tasks.callTool(...call);
  if (outcome.kind === "result") return outcome.result;
  const { taskId } = outcome.task;
  listener.onTask(taskId);
  cancelWith(listener, () => tasks.cancel(taskId));
  const asked = new Set<string>();
  const task = await tasks.waitFor(taskId, {
    signal: listener.signal,
    pollIntervalMs: POLL_MS,
    onUpdate(update) {
      for (const [key, question] of Object.entries(update.status === "input_required" ? update.inputRequests : {})) {
        if (asked.has(key)) continue;
        asked.add(key);
        const { method, params = {} } = question as Question;
        // If the answer is lost on its way, the question comes again.
        void listener
          .ask(method, params)
          .then((answer) => tasks.update(taskId, { [key]: answer as never }))
          .catch(() => asked.delete(key));
      }
    },
  });
  if (task.status === "completed") return task.result;
  throw new Error(task.statusMessage);
}

/** Calls a polled tool as a model does: it asks check_background_task for as long as the task goes on. */
export async function callAndPoll(client: Client, call: CallParams, listener: CallListener): Promise<JsonObject> {
  const runningIn = ({ structuredContent, content }: JsonObject): string | undefined =>
    JSON.stringify(content).includes(`Call ${CHECK_TOOL} with`) ? (structuredContent as { id: string })?.id : undefined;
  let result: JsonObject = await client.callTool(...call);
  const id = runningIn(result);
  if (!id) return result;
  listener.onTask(id);
  cancelWith(listener, () => client.callTool({ name: CHECK_TOOL, arguments: { id, cancel: true } }));
  const options = { signal: listener.signal, timeout: call[1]?.timeout };
  while (runningIn(result)) result = await client.callTool({ name: CHECK_TOOL, arguments: { id } }, options);
  return result;
}
