import type { CallFacts, OpenCall } from "@/lib/calls/open-call";
import { MOST_ANSWER_BYTES } from "@/lib/sandbox/channel";
import { type Ending, StartFailure } from "@/lib/sandbox/endings";
import type { PersonalAccess } from "@/lib/sandbox/relayed-requests";
import type { CallListener, Sandbox } from "@/lib/sandbox/sandbox";
import type { Lease } from "@/lib/sandbox/spec";
import type { StackResolver } from "@/lib/sandbox/stack";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { type Mask, shorten } from "@/runtime/definition/mask";
import type { EnvVariable } from "@/runtime/definition/types";
import { type Addressee, failAll } from "@/runtime/dispatch/rpc";
import type { Answer, McpPost } from "@/runtime/dispatch/sink";
import type { Chunk } from "@/runtime/http/outlet";
import type { ConsoleLine, Trace } from "@/runtime/server/call";

const TOO_LARGE: Ending = {
  outcome: "invalid_result",
  message: `The answer is larger than the limit of ${mebibytes(limits.resultBytes)}.`,
};
const GONE: Ending = { outcome: "cancelled", message: "The client went away." };

/** A call that ends in one of these ways may have been about to act as its caller. */
const ENDS_EARLY: Trace["outcome"][] = [
  "asked",
  "started",
  "declined",
  "invalid_arguments",
  "not_connected",
  "unknown_caller",
];

/** Hears what a call has for its caller. It ends with one `end` or one `refuse`, even after a cancel. */
export interface CallSink {
  /** It is called first, for each request that the call log records, with the id of its entry. */
  logged?(id: string): void;
  /** It keeps no notification, so those do not count toward the size of an answer. */
  keepsNothing?: boolean;
  /** It hears how each request's handler ended. */
  traced?(trace: Trace): void;
  /** It is called before `end` if the sandbox ended first, or could not start. */
  lost?(ending: Ending): void;
  send(json: Chunk): void;
  end(answer: Answer<Chunk>): void;
  /** Nothing ran, for example because every sandbox is busy. */
  refuse(error: unknown): void;
}

/** One request of a POST, and its entry in the call log if it has one. */
export interface PendingRequest extends Addressee {
  entry: OpenCall | undefined;
  /** What the log says instead, if the server turns out to search its tools. */
  inner?: Pick<CallFacts, "name" | "arguments">;
}

/** One POST on its way through a sandbox. It is sent once and never again, since a handler that died may have had its effect. */
export class Invocation implements CallListener {
  personal: PersonalAccess | undefined;
  tools: CallListener["tools"];
  task: CallListener["task"];
  /** It is set if a person calls, and is used if the sandbox turns out to have personal variables. */
  openPersonal: ((variables: EnvVariable[]) => Promise<PersonalAccess>) | undefined;
  readonly #requests: PendingRequest[];
  readonly #sink: CallSink;
  readonly #mask: Mask;
  readonly #lease: Lease;
  readonly #onEnd: () => void;
  #sent: { sandbox: Sandbox; call: number } | undefined;
  /** It is dropped if the call ends while its sandbox starts, since the body no longer counts toward any bound. */
  #unsent: [post: Omit<McpPost, "body">, body: string] | undefined;
  #size = 0;
  /** Why the caller gets nothing more from the sandbox, which may not have ended the call yet. */
  #cutOff: Ending | undefined;
  #ended = false;

  constructor(requests: PendingRequest[], sink: CallSink, mask: Mask, lease: Lease, onEnd: () => void) {
    this.#requests = requests;
    this.#sink = sink;
    this.#mask = mask;
    this.#lease = lease;
    this.#onEnd = onEnd;
  }

  start(post: Omit<McpPost, "body">, body: string): void {
    const { sandbox } = this.#lease;
    this.#unsent = [post, body];
    if (!(sandbox instanceof Promise)) return this.#send(sandbox);
    const began = performance.now();
    sandbox.then(
      (ready) => {
        for (const { entry } of this.#requests) if (entry) entry.startMs = performance.now() - began;
        this.#send(ready);
      },
      (error) => this.#notStarted(error),
    );
  }

  /** A call that its sandbox already has goes on counting toward the limits until the sandbox has let go of it. */
  cancel(): void {
    if (this.#sent) this.#cut(GONE);
    else this.fail(GONE);
  }

  send(json: Chunk): void {
    if (!this.#sink.keepsNothing) this.#size += json.length;
    if (this.#size > MOST_ANSWER_BYTES) this.#cut(TOO_LARGE);
    if (!this.#cutOff) this.#sink.send(json);
  }

  trace(index: number, trace: Trace, stacks: StackResolver): void {
    if (ENDS_EARLY.includes(trace.outcome)) trace.personal ||= this.#sent?.sandbox.actsAsCaller;
    this.#sink.traced?.(trace);
    this.#requests[index]?.entry?.finish(
      this.#cutOff === TOO_LARGE ? { ...TOO_LARGE, personal: trace.personal } : trace,
      stacks,
    );
  }

  print(index: number, line: ConsoleLine): boolean {
    const entry = this.#requests[index]?.entry;
    if (!entry || entry.finished) return false;
    entry.print(line);
    return true;
  }

  end(answer: Answer<Chunk>): void {
    if (this.#cutOff) return this.fail(this.#cutOff);
    if (!this.#finish()) return;
    // A trace comes before its answer, so a request that has none by now reached no handler.
    for (const { entry } of this.#requests)
      if (entry && !entry.finished) {
        const result = shorten(this.#mask(String(answer.json)), 2_000);
        entry.finish({ outcome: "refused", message: "The request was refused before it reached a handler.", result });
      }
    this.#sink.end(answer);
  }

  fail(given: Ending): void {
    if (!this.#finish()) return;
    const ending = this.#cutOff ?? given;
    // Within a batch, a request whose entry is finished has had its reply.
    const unanswered = this.#requests.filter(
      ({ entry }) => this.#cutOff || this.#requests.length === 1 || !entry?.finished,
    );
    // With no trace, it is not known what the call used.
    for (const { entry } of this.#requests) entry?.finish({ ...ending, personal: this.#sent?.sandbox.actsAsCaller });
    this.#sink.lost?.(ending);
    failAll(unanswered, ending.message, this.#sink);
  }

  #send(sandbox: Sandbox): void {
    if (this.openPersonal && !this.personal && sandbox.personal.length > 0)
      return void this.openPersonal(sandbox.personal).then(
        (personal) => {
          this.personal = personal;
          this.#send(sandbox);
        },
        (error) => this.#notStarted(error),
      );
    if (sandbox.searchesTools) for (const { entry, inner } of this.#requests) if (inner) entry?.standFor(inner);
    const unsent = this.#unsent;
    this.#unsent = undefined;
    if (unsent) this.#sent = { sandbox, call: sandbox.call(...unsent, this) };
  }

  #cut(why: Ending): void {
    if (this.#cutOff || !this.#sent) return;
    this.#cutOff = why;
    this.#sent.sandbox.cancel(this.#sent.call);
  }

  #notStarted(error: unknown): void {
    if (error instanceof StartFailure)
      return this.fail({ outcome: error.outcome, message: `The server could not start. ${error.message}` });
    if (!this.#finish()) return;
    for (const { entry } of this.#requests) entry?.finish({ outcome: "refused", message: (error as Error).message });
    this.#sink.refuse(error);
  }

  /** Returns false if it has ended already. */
  #finish(): boolean {
    if (this.#ended) return false;
    this.#ended = true;
    this.#unsent = undefined;
    this.#lease.release();
    this.#onEnd();
    return true;
  }
}
