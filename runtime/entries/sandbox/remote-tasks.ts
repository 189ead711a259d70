import type { CallInfo } from "../../server/call";
import { CallFailure } from "../../server/failure";
import type { TaskReply, TaskRequest } from "../../tasks/task";
import type { Channel } from "./channel";
import type { Inbound } from "./messages";

/** It is shorter than a run's lease, and the studio pings a busy sandbox several times a second. */
const MOST_SILENT_SECONDS = 10;

type Reply = Extract<Inbound, { type: "task-reply" }>;

/** The studio's tasks, as a sandbox reaches them. */
export class RemoteTasks {
  readonly #channel: Channel;
  readonly #calls = new WeakMap<CallInfo, { call: number; last: Promise<unknown> }>();
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #watch: ReturnType<typeof setInterval> | undefined;
  #silentSeconds = 0;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /**
   * If the studio freezes, another replica takes its tasks over, so a sandbox that runs tasks ends once the studio falls
   * silent. The seconds are counted one by one, so that a handler which computes for long is not taken for silence.
   */
  noteCall(call: number, info: CallInfo): void {
    this.#calls.set(info, { call, last: Promise.resolve() });
    if (info.task)
      this.#watch ??= setInterval(() => ++this.#silentSeconds > MOST_SILENT_SECONDS && Deno.exit(1), 1_000);
  }

  notePing(): void {
    this.#silentSeconds = 0;
  }

  receive(reply: Reply): void {
    this.#waiting.get(reply.call)?.(reply);
    this.#waiting.delete(reply.call);
  }

  readonly ask = async (info: CallInfo, request: TaskRequest): Promise<TaskReply> => {
    const open = this.#calls.get(info) as { call: number; last: Promise<unknown> };
    const asking = open.last.then(
      () =>
        new Promise<Reply>((resolve) => {
          this.#waiting.set(open.call, resolve);
          this.#channel.send({ type: "task", call: open.call, request });
        }),
    );
    open.last = asking;
    const { reply, error } = await asking;
    if (!reply) throw new CallFailure("error", error as string);
    return reply;
  };
}
