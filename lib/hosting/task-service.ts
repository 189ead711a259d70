import type { McpPost } from "@/runtime/dispatch/sink";
import type { CallInfo } from "@/runtime/server/call";
import type { TaskTool } from "@/runtime/tasks/desk";
import type { TaskReply, TaskRequest } from "@/runtime/tasks/task";
import type { CallSink } from "./invocation";
import type { Target } from "./targets";

/** What hosting needs of lib/tasks, which lies above it. */
export interface TaskService {
  /** Answers one of the protocol's tasks/* methods, which need no sandbox. */
  answer(target: Target, post: McpPost, sink: CallSink): void;
  /** Serves what a sandbox asks in the name of one of its calls. */
  serve(
    target: Target,
    info: CallInfo,
    request: TaskRequest,
    toolOf: (name: string) => TaskTool | undefined,
  ): Promise<TaskReply>;
}
