import { limits } from "@/runtime/definition/limits";
import type { Lock } from "@/runtime/definition/types";
import type { RelayReply, RelayRequest } from "@/runtime/entries/sandbox/messages";
import type { Chunk } from "@/runtime/http/outlet";
import type { PersonalInfo } from "@/runtime/server/call";
import type { Channel } from "./channel";

/** A locked value, and the only place where it may go. */
export interface Credential {
  name: string;
  lock: Lock;
  value(): Promise<string>;
  /** It is called when the API has answered 401 to `value`, and resolves if there is now another to try. */
  renew?(value: string): Promise<void>;
}

/** The personal variables of one call's caller. */
export interface PersonalAccess extends Omit<PersonalInfo, "call"> {
  /** Reads them again, and updates `values`. */
  recheck(): Promise<void>;
  credential(standIn: string): Credential | undefined;
}

export interface LockedRequest {
  method: string;
  url: string;
  headers: [string, string][];
  body: Buffer | undefined;
}

export interface LockedAnswer {
  head: NonNullable<RelayReply["head"]>;
  body: AsyncIterable<Buffer>;
}

/** Puts the values in. Nothing that it gives or throws holds one. */
export interface Sender {
  send(request: LockedRequest, personal: PersonalAccess | undefined, signal: AbortSignal): Promise<LockedAnswer>;
  close(): void;
}

/** This much of an answer is sent before the sandbox must ask for more. */
const WINDOW_BYTES = 64 * 1024;
/** The bodies of requests that all sandboxes together may have in the studio. */
const MOST_TOTAL_BYTES = 8 * limits.lockedRequestBytes;

let totalBytes = 0;

interface Open {
  controller: AbortController;
  resume?(): void;
}

/** The studio's end of the requests that it sends for one sandbox. An answer is read only as fast as the sandbox reads it. */
export class RelayedRequests {
  readonly #channel: Channel;
  readonly #sender: Sender;
  readonly #open = new Map<number, Open>();
  #bytes = 0;

  constructor(channel: Channel, sender: Sender) {
    this.#channel = channel;
    this.#sender = sender;
  }

  /** Returns false for a message that the runtime would never send. */
  receive(message: RelayRequest, base64: Chunk, personal: PersonalAccess | undefined): boolean {
    const { id } = message;
    if (message.type !== "fetch" && message.type !== "recheck") {
      if (message.type === "abort") this.#open.get(id)?.controller.abort();
      this.#open.get(id)?.resume?.();
      return true;
    }
    const body = base64.length > 0 ? Buffer.from(String(base64), "base64") : undefined;
    const bytes = body?.length ?? 0;
    if (
      this.#open.has(id) ||
      this.#open.size >= limits.lockedRequests ||
      this.#bytes + bytes > limits.lockedRequestBytes
    )
      return false;
    const open = { controller: new AbortController() };
    this.#open.set(id, open);
    this.#count(bytes);
    const work =
      message.type === "fetch"
        ? this.#fetch(id, open, { ...message, body }, personal)
        : Promise.resolve(personal?.recheck()).then(() => ({ values: personal?.values }));
    void work
      .catch(({ message, code }) => ({ error: { message, code } }))
      .then(async (last) => {
        // Its place stays taken until then, so that a sandbox which reads nothing cannot pile up replies.
        await this.#channel.room();
        this.#open.delete(id);
        this.#count(-bytes);
        this.#channel.send({ type: "relayed", id, done: true, ...last });
      });
    return true;
  }

  close(): void {
    for (const { controller, resume } of this.#open.values()) {
      controller.abort();
      resume?.();
    }
    this.#sender.close();
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    totalBytes += bytes;
  }

  async #fetch(id: number, open: Open, request: LockedRequest, personal: PersonalAccess | undefined): Promise<object> {
    if (request.body && totalBytes > MOST_TOTAL_BYTES)
      throw new Error("The studio is sending too many large requests. Try again in a moment.");
    const { signal } = open.controller;
    const { head, body } = await this.#sender.send(request, personal, signal);
    this.#channel.send({ type: "relayed", id, head });
    let sent = 0;
    for await (const chunk of body) {
      sent += chunk.length;
      const paused = sent >= WINDOW_BYTES;
      this.#channel.send({ type: "relayed", id, chunk: chunk.toString("base64"), paused });
      if (!paused) continue;
      sent = 0;
      signal.throwIfAborted();
      await pulled(open);
      await this.#channel.room();
      signal.throwIfAborted();
    }
    return {};
  }
}

function pulled(open: Open): Promise<void> {
  return new Promise((resolve, reject) => {
    const late = new Error(`The answer was left unread for ${limits.unreadMs / 1000} s.`);
    const timer = setTimeout(() => reject(late), limits.unreadMs).unref();
    open.resume = () => resolve(clearTimeout(timer));
  });
}
